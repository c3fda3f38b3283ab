# Table 2: the number of negatives.
models: [gea_h_paper, gea_h_euclidean]
datasets: [openea/EN_FR_15K_V1, openea/EN_DE_15K_V1, openea/D_Y_15K_V1]
sweep:
  model.negatives: [25, 50, 75, 100, 125, 150]
also:
  - models: [names]
    sweep: {}
figures: [sweep]
