# RDGCN, with its defaults for 15K sets. For 100K sets, add --model.negatives 10 --model.lr 0.001.
model:
  class_path: hyperea.models.Rdgcn
trainer:
  max_epochs: 2000
  min_epochs: 30
  patience: 3
