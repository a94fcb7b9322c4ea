name: out-of-memory
title: What to try first when memory runs out
question: >-
  Training {model} on one {accelerator} with {micro_batch} samples at a time runs out of memory. Which
  change makes it fit, at the best speed?
base:
  workload:
    {model: bert-large, seq_len: 512, global_batch: 64, precision: fp32, software: {attention: unfused}}
  cluster: {machine: {accelerator: t4, devices: 1}}
  strategy: {micro_batch: 64}
options:
  - name: mixed-precision
    label: mixed precision
    set: {workload: {precision: fp16}}
    loses_by: overflow
  - name: offload
    label: move the optimizer to the host
    set: {strategy: {offload: optimizer}}
    loses_by: overflow
  - name: accumulate
    label: take {micro_batch} samples at a time, and add up their gradients
    set: {strategy: {micro_batch: 4}}
  - name: recompute
    label: take {micro_batch} at a time, and recompute the activations
    set: {strategy: {micro_batch: 32, recompute: full}}
    loses_by: memory
answer: accumulate
takeaway: >-
  Activations fill this device, and they grow with the micro-batch. A smaller one costs next to
  nothing and leaves the training as it was; recomputing pays for memory with a second forward pass.
assumption: >-
  Activations are what overflows. None of this shrinks the weights and their gradients, and mixed
  precision is well worth adding once the job fits.
flip: workload.seq_len=32
control: {label: Tokens in a sample}
