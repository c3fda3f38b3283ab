"""The callbacks that `AlignmentTrainer` adds to every run."""
