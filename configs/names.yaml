# The name baseline: the cosine between name features, with no training.
model:
  class_path: hyperea.models.Names
trainer:
  max_epochs: 1
