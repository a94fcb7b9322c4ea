# 10 GB of embeddings and small dense layers on 16 GPUs of 16 GB: which parallelism is fastest?
# Try `--set strategy.embeddings=replicated`, with `--set workload.optimizer=sgd` so that it fits.
workload:
  model:
    kind: recommender
    tables: [{count: 10, rows: 3906250, dim: 64}]
    dense_features: 13
    bottom_mlp: [512, 256, 64]
    top_mlp: [512, 256, 1]
    interaction: dot
  global_batch: 65536
  optimizer: adagrad
  precision: fp32
cluster:
  machine:
    accelerator: v100-16gb
    devices: 4
    nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}
  nodes: 4
strategy: {embeddings: sharded}
