# AliNet, with its defaults for 15K sets. For 100K sets, add --model.batch_size 20000.
model:
  class_path: hyperea.models.AliNet
trainer:
  max_epochs: 2000
  min_epochs: 50
  patience: 3
