"""Ranking and decoding. Import the modules themselves: some need torch, and the aligner must not."""
