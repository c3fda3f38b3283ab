# The Euclidean ablation: gea_h_paper at curvature zero.
model:
  class_path: hyperea.models.GeaH
  init_args:
    curvature: 0.0
    learn_curvature: false
    # As in gea_h_paper.
    input_norm: 0.5
    output_norm: null
    lr: 0.001
    weight_decay: 0.01
