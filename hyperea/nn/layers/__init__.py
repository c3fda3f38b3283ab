"""Modules that compute embeddings."""
