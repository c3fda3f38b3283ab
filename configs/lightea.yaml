# LightEA on structure only. An epoch is a round; its basic variant is --trainer.max_epochs 1.
model:
  class_path: hyperea.models.LightEA
trainer:
  max_epochs: 3
