name: data-parallel
title: What shortens training most
question: >-
  A transformer of {parameters} parameters fits one GPU, and trains too slowly. What shortens its
  training most?
search: true
base:
  workload: {model: llama-3.2-1b, seq_len: 2048, global_batch: 512, tokens: 20B}
  cluster: {machine: a2-highgpu-8g, nodes: 4}
options:
  - name: cpu
    label: one large CPU machine
    set: {cluster: {machine: c3-standard-176, nodes: 1}}
    loses_by: arithmetic
  - name: one-gpu
    label: one GPU, with model parallelism allowed
    set: {cluster: {machine: a2-highgpu-1g, nodes: 1}}
    loses_by: arithmetic
  - name: many-gpus
    label: "{devices} GPUs with data parallelism"
    set: {strategy: {tensor: 1, pipeline: 1, context: 1}}
  - name: one-tpu
    label: one TPU chip, with model parallelism allowed
    set: {cluster: {tpu: v6e-1}}
    loses_by: arithmetic
answer: many-gpus
takeaway: >-
  Only more devices add arithmetic. Model parallelism on a single device has nothing to divide.
assumption: >-
  The network keeps up, and the batch is large enough to feed every replica. That accuracy holds at
  this batch is not simulated.
flip: cluster.machine.nics.bandwidth=0.1 Gbit/s
control: {label: Network bandwidth of each GPU machine}
