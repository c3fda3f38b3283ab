# GEA-H+ on relation triples only, for graphs with uninformative names.
model:
  class_path: hyperea.models.GeaHPlus
  init_args:
    names: false
trainer:
  max_epochs: 8
  check_val_every_n_epoch: 2
