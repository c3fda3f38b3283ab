"""From the log odds of candidate pairs to match probabilities."""
