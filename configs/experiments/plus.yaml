# GEA-H+ and the name baseline.
models: [names, gea_h_plus, gea_h_plus_supervised, gea_h_plus_structure]
datasets: [openea/EN_FR_15K_V1, openea/EN_DE_15K_V1, openea/D_W_15K_V1, openea/D_Y_15K_V1]
