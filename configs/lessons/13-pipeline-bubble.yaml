name: pipeline-bubble
title: The pipeline bubble
question: >-
  A batch of {batch} goes through a pipeline of {pipeline} stages. How is it best cut up?
base:
  workload: {model: bert-large, seq_len: 512, global_batch: 256, software: {compiled: true}}
  cluster: {machine: dgx-a100}
  strategy: {pipeline: 8}
options:
  - name: large
    label: micro-batches of {micro_batch}, for large and efficient matmuls
    set: {strategy: {micro_batch: 64}}
    loses_by: micro_batches
  - {name: small, label: "micro-batches of {micro_batch}", set: {strategy: {micro_batch: 8}}}
  - name: single
    label: one sample at a time
    set: {strategy: {micro_batch: 1}}
    loses_by: small_kernels
answer: small
takeaway: >-
  A pipeline idles while it fills and drains, for as long as a micro-batch takes to cross it. Many
  small micro-batches shrink that bubble, until each is too small to keep a device busy.
assumption: The batch is small beside the depth of the pipeline. A large one hides the bubble.
flip: workload.global_batch=16384
control: {label: Samples in a step}
