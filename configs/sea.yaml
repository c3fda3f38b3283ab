# SEA, with its defaults for 15K sets. For 100K sets, add --model.batch_size 20000.
model:
  class_path: hyperea.models.Sea
trainer:
  max_epochs: 2000
  min_epochs: 10
  patience: 5
