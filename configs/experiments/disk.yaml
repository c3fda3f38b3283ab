# Figure 6: linked pairs of D-Y in the Poincaré disk.
models: [gea_h_paper]
datasets: [openea/D_Y_15K_V1]
sweep:
  model.dim: [2]
figures: [disk]
