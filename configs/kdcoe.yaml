# KDCoE, with its defaults for 15K sets. For 100K sets, add --model.batch_size 20000.
model:
  class_path: hyperea.models.KDCoE
trainer:
  max_epochs: 500  # Five rounds.
  patience: 10
