# Figure 5: fixed curvatures against a learned one. The Euclidean ablation is the fixed curvature 0.
models: [gea_h_paper]
datasets: [openea/EN_FR_15K_V1, openea/EN_DE_15K_V1, openea/D_Y_15K_V1]
sweep:
  model.curvature: [0.25, 0.5, 1.0, 2.0, 4.0]
  model.learn_curvature: [false]
also:
  - models: [gea_h_paper, gea_h_euclidean, names]
    sweep: {}
figures: [sweep, curvature]
