"""Which relations and attributes of the two graphs correspond, given the current matches."""
