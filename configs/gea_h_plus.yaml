# GEA-H+, the best hyperbolic model here. docs/gea_h_plus.md has the ablations.
model:
  class_path: hyperea.models.GeaHPlus
trainer:
  max_epochs: 8
  check_val_every_n_epoch: 2
