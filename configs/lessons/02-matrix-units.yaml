name: matrix-units
title: CPU, GPU or TPU for matrix work
question: Training {model} is nearly all matrix multiplication. What runs it fastest?
search: true
base:
  workload: {model: bert-large, seq_len: 512, global_batch: 256, steps: 100000}
options:
  - name: cpu
    label: "{devices} CPU sockets with matrix extensions"
    set: {cluster: {machine: c3-standard-176, nodes: 2}}
    loses_by: arithmetic
  - name: gpu
    label: "{devices} {accelerator} GPUs"
    set: {cluster: {machine: a2-highgpu-4g}}
    loses_by: arithmetic
  - name: tpu
    label: "{devices} {accelerator} chips"
    set: {cluster: {tpu: v5p-8}}
answer: tpu
takeaway: >-
  Matrix units decide it, and a CPU has the least of them. The generation matters more than the
  family: a newer GPU outruns this TPU, so choose among accelerators by price.
assumption: The shapes are static, and the code runs under XLA.
flip: &flip workload.needs=dynamic_shapes
control:
  label: What the code needs
  choices:
    - {label: Nothing unusual}
    - {label: Shapes that change from batch to batch, set: *flip}
    - {label: Its own CUDA kernels, set: workload.needs=custom_ops}
