# HyperKA, decoded by CSLS as in its authors' release.
model:
  class_path: hyperea.models.HyperKA
  init_args:
    # Its authors used 0.0002, with 50 epochs of warm-up, which converges five times as slowly.
    lr: 0.001
    warm_up_epochs: 10
trainer:
  max_epochs: 800
  min_epochs: 100
  check_val_every_n_epoch: 20
  patience: 4
  csls: 10
