# GEA-H with its output normalized, so that node degree does not affect the distance.
# docs/gea_h.md compares it with gea_h_paper. The default features are untrained subword hashes.
seed_everything: 0
model:
  class_path: hyperea.models.GeaH
  init_args:
    dim: 100
    hidden_dims: [200]
    mapping: rotation
    curvature: 1.0
    learn_curvature: true
    input_norm: 0.25
    output_norm: 0.5
    negatives: 125
    margin: 1.0
    lr: 0.002
    weight_decay: 0.0
    mini_batches: true
    batch_negatives: 2
    batch_neighbours: 5
data:
  features: fasttext
trainer:
  max_epochs: 20
  check_val_every_n_epoch: 10
  patience: 3
