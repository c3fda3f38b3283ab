curvature: 1.0
dim: 4
hidden_dims:
- 4
input_dim: 300
input_norm: 0.5
inputs: names
learn_curvature: true
lr: 0.001
mapping: rotation
margin: 1.0
mine_every: 10
negative_slope: null
negatives: 2
self_loops: true
weight_decay: 0.01
