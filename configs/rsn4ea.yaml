# RSN4EA, with its defaults for 15K sets. For 100K sets, add --model.batch_size 1024.
model:
  class_path: hyperea.models.Rsn4EA
trainer:
  max_epochs: 30
  check_val_every_n_epoch: 1
  patience: 2
