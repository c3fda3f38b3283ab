"""Sampling of negatives, neighborhoods and random walks."""
