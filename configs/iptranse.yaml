# IPTransE for 15K sets. For 100K sets, add --model.batch_size 20000.
model:
  class_path: hyperea.models.IPTransE
  init_args:
    lr: 0.04  # At the study's 0.01 it converges so slowly that early stopping ends it too soon.
trainer:
  max_epochs: 400
  min_epochs: 100
  patience: 5
