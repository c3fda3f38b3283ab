"""Layers, losses, samplers and their kernels."""
