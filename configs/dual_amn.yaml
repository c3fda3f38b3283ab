# Dual-AMN on the training links only, decoded by CSLS as in its paper.
model:
  class_path: hyperea.models.DualAmn
trainer:
  max_epochs: 20
  check_val_every_n_epoch: 5
  csls: 10
