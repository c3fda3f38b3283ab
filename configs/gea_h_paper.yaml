# GEA-H as in Hui, Xia and Ku (2022), but by default on untrained subword hashes instead of pretrained vectors.
# docs/paper.md gives the results.
seed_everything: 0
model:
  class_path: hyperea.models.GeaH
  init_args:
    dim: 100
    hidden_dims: [200]
    mapping: rotation
    curvature: 1.0
    learn_curvature: true
    negatives: 125
    lr: 0.001
    weight_decay: 0.01
    output_norm: null
    # The paper does not give these.
    input_norm: 0.5
    self_loops: true
    margin: 1.0
    mine_every: 10
data:
  features: fasttext
trainer:
  max_epochs: 300
  check_val_every_n_epoch: 10
  patience: 10
