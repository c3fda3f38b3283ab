# The default aligner on every fold of the four OpenEA sets.
models: [align]
datasets: [openea/EN_FR_15K_V1, openea/EN_DE_15K_V1, openea/D_W_15K_V1, openea/D_Y_15K_V1]
folds: [1, 2, 3, 4, 5]
