"""Labels and training examples for the scorer."""
