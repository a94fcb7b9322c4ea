name: tiny-model
title: Does a tiny model need an accelerator
question: >-
  A tabular model has {parameters} parameters and trains in batches of {batch}. What trains it for the
  least money, start-up included?
criterion: cost
base:
  workload:
    model:
      kind: recommender
      tables: [{count: 5, rows: 1000, dim: 16}]
      dense_features: 20
      bottom_mlp: [64, 16]
      top_mlp: [64, 1]
      interaction: concat
    global_batch: 256
    samples: 10M
options:
  - {name: cpu, label: one CPU machine, set: {cluster: {machine: n1-standard-8}}}
  - {name: gpu, label: one GPU, set: {cluster: {machine: a2-highgpu-1g}}, loses_by: price}
  - {name: tpu, label: a TPU slice, set: {cluster: {tpu: v5p-8}}, loses_by: price}
answer: cpu
takeaway: >-
  So small a step is mostly fixed overhead on any device, and starting the machine takes longer than
  the run. Peak FLOP/s say nothing here.
assumption: The model stays small.
flip: &flip workload.model.top_mlp=[8192, 8192, 8192, 1]
control:
  label: The top layers of the model
  choices:
    - {label: One layer of 64 units}
    - {label: Two layers of 512 units, set: "workload.model.top_mlp=[512, 512, 1]"}
    - {label: "Three layers of 8,192 units", set: *flip}
