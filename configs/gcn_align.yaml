# GCN-Align. Its attribute channel runs if both graphs have attributes.
model:
  class_path: hyperea.models.GcnAlign
trainer:
  max_epochs: 2000
  min_epochs: 100
  check_val_every_n_epoch: 20
  patience: 4
