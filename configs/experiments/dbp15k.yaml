# Dual-AMN under its paper's protocol. DBP15K is not in the catalog, so give --data-folder.
models: [dual_amn, dual_amn_self_training, names]
datasets: [DBP15K_zh_en]
sweep:
  data.train_share: [0.3]
