# GEA-H+ without each of its components, and its Euclidean ablation at 100 and 32 dimensions.
models: [gea_h_plus, gea_h_plus_supervised, gea_h_plus_structure]
datasets: [openea/EN_FR_15K_V1]
also:
  - models: [gea_h_plus, gea_h_plus_structure]
    sweep: {model.self_training: [false]}
  - models: [gea_h_plus]
    sweep: {model.structure_vectors: [false]}
  - sweep: {model.join_layers: [false]}
  - sweep: {model.attention: [false]}
  - sweep: {model.temperature: [null]}
  - sweep: {model.curvature: [0.0]}
  - sweep: {model.dim: [32]}
  - sweep: {model.dim: [32], model.curvature: [0.0]}
