# JAPE, with its defaults for 15K sets. For 100K sets, add --model.batch_size 20000.
model:
  class_path: hyperea.models.Jape
trainer:
  max_epochs: 2000
  min_epochs: 100
  patience: 10  # It converges slowly, and five validations can pass without improvement.
