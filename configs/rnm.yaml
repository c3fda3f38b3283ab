# RNM, with its authors' settings for DBP15K.
model:
  class_path: hyperea.models.Rnm
trainer:
  max_epochs: 60
