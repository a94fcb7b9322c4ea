name: tensor-in-a-node
title: Tensor parallelism and the edge of a node
question: >-
  {model} has to be split over the {devices} GPUs of {nodes} machines. Which split is faster?
base:
  workload: {model: gpt-neox-20b, seq_len: 2048, global_batch: 8}
  cluster: {machine: a2-ultragpu-8g, nodes: 2}
options:
  - name: across
    label: every layer over all {tensor} GPUs
    set: {strategy: {tensor: 16}}
    loses_by: nic
  - name: inside
    label: every layer over the {tensor} GPUs of a machine, and a pipeline between the machines
    set: {strategy: {tensor: 8, pipeline: 2}}
answer: inside
takeaway: >-
  Tensor parallelism sums activations several times in every layer, and waits each time. That needs the
  links inside a node. A pipeline sends activations only once for each stage, and suits the network.
assumption: >-
  The network is far slower than the links inside a node, and there are micro-batches enough to fill
  a pipeline.
flip: &flip "cluster={machine: dgx-gb200, nodes: 4}"
control:
  label: Machines
  choices:
    - {label: A100 machines on Ethernet}
    - {label: DGX H100 on InfiniBand, set: "cluster={machine: dgx-h100, nodes: 2}"}
    - {label: GB200 machines in one NVLink rack, set: *flip}
