"""Readers that convert files and in-memory objects to statements and links."""
