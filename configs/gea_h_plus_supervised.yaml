# GEA-H+ on the training links only. So few links cannot train a vector for each entity.
model:
  class_path: hyperea.models.GeaHPlus
  init_args:
    self_training: false
    structure_vectors: false
trainer:
  max_epochs: 8
  check_val_every_n_epoch: 2
