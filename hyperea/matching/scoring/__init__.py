"""From comparison features to log odds."""
