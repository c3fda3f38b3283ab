# MultiKE, with its defaults for 15K sets. For 100K sets, add --model.batch_size 20000.
model:
  class_path: hyperea.models.MultiKE
trainer:
  max_epochs: 200
  check_val_every_n_epoch: 5
  patience: 3
