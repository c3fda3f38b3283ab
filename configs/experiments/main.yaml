# The paper's main table: GEA-H against the baselines, with the name baseline added.
models: [gea_h_paper, names, mtranse, iptranse, jape, bootea, sea, attre, imuse, kdcoe, multike, rsn4ea,
  gcn_align, rdgcn, alinet, rnm, hyperka]
datasets: [openea/EN_FR_15K_V1, openea/EN_DE_15K_V1, openea/D_Y_15K_V1]
seeds: [0, 1, 2]
metrics: [hits@1, hits@5, mrr]
