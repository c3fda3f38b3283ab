"""Text normalization, value parsing and text encoders."""
