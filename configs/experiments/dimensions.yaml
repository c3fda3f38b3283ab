# Figures 3 and 4: accuracy, time and memory against the output dimension, with 8, 16 and 32 added.
# RDGCN and RNM have the dimension of their name features.
# The name baseline runs first and caches the features, so the cost plot excludes their computation.
models: [names]
datasets: [openea/EN_FR_15K_V1, openea/EN_DE_15K_V1, openea/D_Y_15K_V1]
also:
  - models: [gea_h_paper, gea_h_euclidean, mtranse, gcn_align, iptranse, jape, bootea, sea, attre, imuse, kdcoe,
      multike, rsn4ea, hyperka]
    sweep:
      model.dim: [8, 16, 32, 50, 100, 150, 200, 250, 300]
figures: [sweep, cost]
