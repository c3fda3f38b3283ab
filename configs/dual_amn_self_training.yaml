# Dual-AMN with four rounds of self-training after its first 20 epochs.
model:
  class_path: hyperea.models.DualAmn
trainer:
  max_epochs: 40
  check_val_every_n_epoch: 5
  csls: 10
