# Linear-T: gea_h_paper with a Möbius linear map instead of the rotation.
model:
  class_path: hyperea.models.GeaH
  init_args:
    mapping: linear
    # As in gea_h_paper.
    input_norm: 0.5
    output_norm: null
    lr: 0.001
    weight_decay: 0.01
