name: embedding-tables
title: Where the tables of a recommender go
question: >-
  A recommender has {parameters} parameters, nearly all in its embedding tables, and {devices} GPUs.
  Which parallelism is fastest?
base:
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
    machine: {accelerator: v100-16gb, devices: 4, nics: {count: 1, bandwidth: 32 Gbit/s, transport: tcp}}
    nodes: 4
options:
  - {name: replicate, label: replicate everything, loses_by: overflow}
  - name: split-all
    label: split every layer over all the GPUs
    set: {strategy: {tensor: 16}}
    loses_by: nic
  - name: shard-tables
    label: shard the tables, and replicate the dense layers
    set: {strategy: {embeddings: sharded}}
answer: shard-tables
takeaway: >-
  Tables are large and each sample touches little of them, so only the looked-up vectors should travel.
  The dense layers are small, and splitting them only adds traffic.
assumption: The tables are large. Small ones with dense gradients are simpler to replicate.
flip: &flip "workload.model={kind: recommender, tables: [{count: 10, rows: 2100, dim: 64}], dense_features: 13, bottom_mlp: [512, 256, 64], top_mlp: [512, 256, 1], embedding_gradients: dense}"
control:
  label: The embedding tables
  choices:
    - {label: "Millions of rows, with sparse gradients"}
    - {label: "Thousands of rows, with dense gradients", set: *flip}
