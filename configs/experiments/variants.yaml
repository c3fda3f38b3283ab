# The paper's three variants, with gea_h, the Euclidean ablation and the name baseline added.
models: [gea_h, gea_h_paper, gea_h_linear_t, gea_h_unified_r, gea_h_euclidean, gea_h_xavier_i, names]
datasets: [openea/EN_FR_15K_V1, openea/EN_DE_15K_V1, openea/D_Y_15K_V1]
seeds: [0, 1, 2]
