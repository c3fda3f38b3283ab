# Xavier-I: gea_h_paper with trainable vectors instead of names.
model:
  class_path: hyperea.models.GeaH
  init_args:
    inputs: xavier
    # With one learning rate for all parameters, the layers overfit. Here they barely change.
    lr: 0.00001
    input_lr: 0.003
    weight_decay: 0.001
    # An entity's vector is noise; only the vectors of its neighbors carry the alignment signal.
    self_loops: false
    margin: 3.0
    mine_every: 3
    # As in gea_h_paper.
    input_norm: 0.5
    output_norm: null
trainer:
  max_epochs: 100
  patience: 3
