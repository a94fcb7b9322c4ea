name: larger-than-a-gpu
title: Where to train a model that exceeds one GPU
question: A transformer of {parameters} parameters has to train for weeks. Where does it finish first?
base:
  workload: {model: llama-3-70b, seq_len: 4096, global_batch: 1024, tokens: 200B, software: {framework: jax}}
  strategy: {sharding: full, recompute: full, micro_batch: 1}
options:
  - name: cpu-fleet
    label: a fleet of {nodes} CPU machines
    set: {cluster: {machine: n2-highmem-128, nodes: 64}}
    loses_by: arithmetic
  - name: cpu-host
    label: one CPU machine with a vast memory
    set: {cluster: {machine: m3-ultramem-128}}
    loses_by: arithmetic
  - {name: one-gpu, label: one large GPU, set: {cluster: {machine: a2-ultragpu-1g}}, loses_by: overflow}
  - name: tpu-pod
    label: a TPU slice of {devices} chips
    set: {cluster: {tpu: {accelerator: tpu-v4, chips: 512}}}
answer: tpu-pod
takeaway: >-
  It takes memory and arithmetic at once. One GPU lacks the memory, CPUs lack the arithmetic, and a
  pod slice pools both over fast links.
assumption: The code runs on TPUs. A GPU cluster is not among the options, and would serve as well.
flip: &flip workload.needs=custom_ops
control:
  label: What the code needs
  choices:
    - {label: Nothing unusual}
    - {label: Its own CUDA kernels, set: *flip}
