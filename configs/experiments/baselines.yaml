# Every baseline on fold 1. The notes list each one's deviations from its paper.
models: [names, transe, mtranse, iptranse, jape, sea, bootea, rsn4ea, gcn_align, alinet, hyperka, lightea,
  dual_amn, dual_amn_self_training, rdgcn, rnm]
datasets: [openea/EN_FR_15K_V1, openea/EN_DE_15K_V1, openea/D_W_15K_V1, openea/D_Y_15K_V1]
also:
  - models: [attre, imuse, kdcoe, multike]
    datasets: [openea/EN_FR_15K_V1, openea/D_W_15K_V1]
notes:
  names: No training
  transe: Links are triples of a relation fixed at zero; learning rate 0.1
  mtranse: Maps entity pairs, one way, with an orthogonality penalty
  iptranse: A path has weight 1 / its branching factor; one self-training pass per 100 epochs; learning rate 0.04
  jape: No attribute loss
  sea: No adversarial part; a mapped batch is normalized as one matrix
  bootea: Labels act only through swapped triples, and are matched greedily
  attre: Uses the seeds, and five characters of each value, dates and numbers included
  imuse: Uses the seeds; one pass of string matching
  kdcoe: Rounds of fixed length; PyTorch's GRU
  multike: A random orthogonal projection instead of the autoencoder
  rsn4ea: New walks in each epoch; 2,048 noise classes, shared by all positions
  gcn_align: New negatives in each step
  rdgcn: Names are not translated, and start with unit norm
  alinet: As in its authors' release, attention adds two terms, and sums to 1 over a node's outgoing edges
  rnm: Matches among all entities outside the training links
  hyperka: The map between the graphs stays a random rotation, as in its authors' release; learning rate 0.001
  lightea: Self-training also uses the validation entities
  dual_amn: The loss sums over the 32 hardest negatives
  dual_amn_self_training: The same; self-training uses all entities outside the training links
