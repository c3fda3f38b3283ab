"""Embedding spaces."""

from hyperea.geometry.spaces import Ball, Cosine, Euclidean, InnerProduct, Manhattan, Space

__all__ = ["Ball", "Cosine", "Euclidean", "InnerProduct", "Manhattan", "Space"]
