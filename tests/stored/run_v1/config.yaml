# lightning.pytorch==2.6.6
seed_everything: 0
trainer:
  pool: test
  csls: 0
  patience: 10
  max_epochs: 3
  check_val_every_n_epoch: 10
  precision: 32
  enable_progress_bar: true
  enable_model_summary: false
  num_sanity_val_steps: 0
  log_every_n_steps: 1
  accelerator: auto
  strategy: auto
  devices: auto
  num_nodes: 1
  fast_dev_run: false
  max_steps: -1
  overfit_batches: 0.0
  accumulate_grad_batches: 1
  inference_mode: true
  use_distributed_sampler: true
  detect_anomaly: false
  barebones: false
  sync_batchnorm: false
  reload_dataloaders_every_n_epochs: 0
  default_root_dir: /runs
  enable_autolog_hparams: true
model:
  class_path: hyperea.models.GeaH
  init_args:
    dim: 4
    hidden_dims:
    - 4
    inputs: names
    input_norm: 0.5
    input_dim: 300
    mapping: rotation
    curvature: 1.0
    learn_curvature: true
    self_loops: true
    negatives: 2
    mine_every: 10
    margin: 1.0
    lr: 0.001
    weight_decay: 0.01
data:
  fold: 1
  source_names: auto
  target_names: auto
  seed: 0
  features: fasttext
  feature_dim: 4
