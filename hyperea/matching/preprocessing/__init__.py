"""From two knowledge graphs to the arrays and indexes that the other stages read."""
