# Unified-R: gea_h_paper with one rotation for all entities.
model:
  class_path: hyperea.models.GeaH
  init_args:
    mapping: shared_rotation
    # As in gea_h_paper.
    input_norm: 0.5
    output_norm: null
    lr: 0.001
    weight_decay: 0.01
