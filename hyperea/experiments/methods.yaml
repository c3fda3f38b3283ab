# Each method's title, and its published Hits@1: for its unchanged config, or for the settings in the key.
# GEA-H, AliNet, RNM and HyperKA: Hui et al. 2022, means of three runs. Dual-AMN: Mao et al. 2021.
# LightEA: not from a paper, but measured on fold 1 with its authors' code.
# The others: Sun et al. 2020 (OpenEA), means of five folds.
names:
  title: Names alone
align:
  title: hyperea align
gea_h:
  title: GEA-H
gea_h_paper:
  title: GEA-H (paper)
  published: {EN_DE_15K_V1: 0.863, EN_FR_15K_V1: 0.775, D_Y_15K_V1: 0.967}
  negatives=25: {EN_FR_15K_V1: 0.746, EN_DE_15K_V1: 0.845, D_Y_15K_V1: 0.931}
  negatives=50: {EN_FR_15K_V1: 0.768, EN_DE_15K_V1: 0.859, D_Y_15K_V1: 0.949}
  negatives=75: {EN_FR_15K_V1: 0.775, EN_DE_15K_V1: 0.863, D_Y_15K_V1: 0.967}
  negatives=100: {EN_FR_15K_V1: 0.776, EN_DE_15K_V1: 0.864, D_Y_15K_V1: 0.971}
  negatives=150: {EN_FR_15K_V1: 0.772, EN_DE_15K_V1: 0.87, D_Y_15K_V1: 0.97}
gea_h_xavier_i:
  title: GEA-H (Xavier-I)
  published: {EN_DE_15K_V1: 0.679, EN_FR_15K_V1: 0.564, D_Y_15K_V1: 0.685}
gea_h_linear_t:
  title: GEA-H (Linear-T)
  published: {EN_DE_15K_V1: 0.674, EN_FR_15K_V1: 0.539, D_Y_15K_V1: 0.654}
gea_h_unified_r:
  title: GEA-H (Unified-R)
  published: {EN_DE_15K_V1: 0.727, EN_FR_15K_V1: 0.664, D_Y_15K_V1: 0.802}
gea_h_euclidean:
  title: GEA-H (Euclidean)
gea_h_plus:
  title: GEA-H+
gea_h_plus_supervised:
  title: GEA-H+ (supervised)
gea_h_plus_structure:
  title: GEA-H+ (structure)
transe:
  title: TransE
mtranse:
  title: MTransE
  published: {
    EN_FR_15K_V1: 0.247, EN_DE_15K_V1: 0.307, D_W_15K_V1: 0.259, D_Y_15K_V1: 0.463,
    EN_FR_15K_V2: 0.240, EN_DE_15K_V2: 0.193, D_W_15K_V2: 0.271, D_Y_15K_V2: 0.443,
    EN_FR_100K_V1: 0.138, EN_DE_100K_V1: 0.140, D_W_100K_V1: 0.210, D_Y_100K_V1: 0.244,
    }
iptranse:
  title: IPTransE
  published: {
    EN_FR_15K_V1: 0.169, EN_DE_15K_V1: 0.350, D_W_15K_V1: 0.232, D_Y_15K_V1: 0.313,
    EN_FR_15K_V2: 0.236, EN_DE_15K_V2: 0.476, D_W_15K_V2: 0.412, D_Y_15K_V2: 0.752,
    EN_FR_100K_V1: 0.158, EN_DE_100K_V1: 0.226, D_W_100K_V1: 0.221, D_Y_100K_V1: 0.396,
    }
jape:
  title: JAPE
  published: {
    EN_FR_15K_V1: 0.263, EN_DE_15K_V1: 0.288, D_W_15K_V1: 0.250, D_Y_15K_V1: 0.469,
    EN_FR_15K_V2: 0.292, EN_DE_15K_V2: 0.167, D_W_15K_V2: 0.262, D_Y_15K_V2: 0.345,
    EN_FR_100K_V1: 0.165, EN_DE_100K_V1: 0.152, D_W_100K_V1: 0.211, D_Y_100K_V1: 0.287,
    }
sea:
  title: SEA
  published: {
    EN_FR_15K_V1: 0.280, EN_DE_15K_V1: 0.530, D_W_15K_V1: 0.360, D_Y_15K_V1: 0.500,
    EN_FR_15K_V2: 0.360, EN_DE_15K_V2: 0.606, D_W_15K_V2: 0.567, D_Y_15K_V2: 0.899,
    EN_FR_100K_V1: 0.225, EN_DE_100K_V1: 0.341, D_W_100K_V1: 0.291, D_Y_100K_V1: 0.490,
    }
bootea:
  title: BootEA
  published: {
    EN_FR_15K_V1: 0.507, EN_DE_15K_V1: 0.675, D_W_15K_V1: 0.572, D_Y_15K_V1: 0.739,
    EN_FR_15K_V2: 0.660, EN_DE_15K_V2: 0.833, D_W_15K_V2: 0.821, D_Y_15K_V2: 0.958,
    EN_FR_100K_V1: 0.389, EN_DE_100K_V1: 0.518, D_W_100K_V1: 0.516, D_Y_100K_V1: 0.703,
    }
attre:
  title: AttrE
  published: {
    EN_FR_15K_V1: 0.481, EN_DE_15K_V1: 0.517, D_W_15K_V1: 0.299, D_Y_15K_V1: 0.668,
    EN_FR_15K_V2: 0.535, EN_DE_15K_V2: 0.650, D_W_15K_V2: 0.489, D_Y_15K_V2: 0.914,
    EN_FR_100K_V1: 0.403, EN_DE_100K_V1: 0.399, D_W_100K_V1: 0.209, D_Y_100K_V1: 0.678,
    }
imuse:
  title: IMUSE
  published: {
    EN_FR_15K_V1: 0.569, EN_DE_15K_V1: 0.580, D_W_15K_V1: 0.327, D_Y_15K_V1: 0.392,
    EN_FR_15K_V2: 0.607, EN_DE_15K_V2: 0.674, D_W_15K_V2: 0.581, D_Y_15K_V2: 0.899,
    EN_FR_100K_V1: 0.439, EN_DE_100K_V1: 0.421, D_W_100K_V1: 0.276, D_Y_100K_V1: 0.536,
    }
kdcoe:
  title: KDCoE
  published: {
    EN_FR_15K_V1: 0.581, EN_DE_15K_V1: 0.529, D_W_15K_V1: 0.247, D_Y_15K_V1: 0.661,
    EN_FR_15K_V2: 0.730, EN_DE_15K_V2: 0.649, D_W_15K_V2: 0.405, D_Y_15K_V2: 0.895,
    EN_FR_100K_V1: 0.482, EN_DE_100K_V1: 0.506, D_W_100K_V1: 0.157, D_Y_100K_V1: 0.565,
    }
multike:
  title: MultiKE
  published: {
    EN_FR_15K_V1: 0.749, EN_DE_15K_V1: 0.756, D_W_15K_V1: 0.411, D_Y_15K_V1: 0.903,
    EN_FR_15K_V2: 0.864, EN_DE_15K_V2: 0.755, D_W_15K_V2: 0.495, D_Y_15K_V2: 0.856,
    EN_FR_100K_V1: 0.629, EN_DE_100K_V1: 0.668, D_W_100K_V1: 0.290, D_Y_100K_V1: 0.884,
    }
rsn4ea:
  title: RSN4EA
  published: {
    EN_FR_15K_V1: 0.393, EN_DE_15K_V1: 0.587, D_W_15K_V1: 0.441, D_Y_15K_V1: 0.514,
    EN_FR_15K_V2: 0.579, EN_DE_15K_V2: 0.791, D_W_15K_V2: 0.723, D_Y_15K_V2: 0.933,
    EN_FR_100K_V1: 0.293, EN_DE_100K_V1: 0.430, D_W_100K_V1: 0.384, D_Y_100K_V1: 0.620,
    }
gcn_align:
  title: GCN-Align
  published: {
    EN_FR_15K_V1: 0.338, EN_DE_15K_V1: 0.481, D_W_15K_V1: 0.364, D_Y_15K_V1: 0.465,
    EN_FR_15K_V2: 0.414, EN_DE_15K_V2: 0.534, D_W_15K_V2: 0.506, D_Y_15K_V2: 0.875,
    EN_FR_100K_V1: 0.230, EN_DE_100K_V1: 0.317, D_W_100K_V1: 0.324, D_Y_100K_V1: 0.528,
    }
rdgcn:
  title: RDGCN
  published: {
    EN_FR_15K_V1: 0.755, EN_DE_15K_V1: 0.830, D_W_15K_V1: 0.515, D_Y_15K_V1: 0.931,
    EN_FR_15K_V2: 0.847, EN_DE_15K_V2: 0.833, D_W_15K_V2: 0.623, D_Y_15K_V2: 0.936,
    EN_FR_100K_V1: 0.640, EN_DE_100K_V1: 0.722, D_W_100K_V1: 0.362, D_Y_100K_V1: 0.897,
    }
alinet:
  title: AliNet
  published: {EN_DE_15K_V1: 0.615, EN_FR_15K_V1: 0.387, D_Y_15K_V1: 0.591}
rnm:
  title: RNM
  published: {EN_DE_15K_V1: 0.731, EN_FR_15K_V1: 0.623, D_Y_15K_V1: 0.834}
hyperka:
  title: HyperKA
  published: {EN_DE_15K_V1: 0.622, EN_FR_15K_V1: 0.403, D_Y_15K_V1: 0.614}
lightea:
  title: LightEA
  published: {EN_FR_15K_V1: 0.687, D_W_15K_V1: 0.745}
dual_amn:
  title: Dual-AMN
  train_share=0.3: {DBP15K_zh_en: 0.731}
dual_amn_self_training:
  title: Dual-AMN, self-training
  train_share=0.3: {DBP15K_zh_en: 0.804}
