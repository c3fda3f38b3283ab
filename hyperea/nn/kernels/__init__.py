"""Fused operations in the Poincaré ball."""
