# A lesson of your own. Run it with `rehearse learn FILE`, or open it in the playground.
title: One machine or two
question: Training {model} takes too long on {devices} GPUs, with a slow network. What is faster?
base:
  workload: {model: bert-large, seq_len: 128, global_batch: 512}
  cluster: {machine: {base: a2-highgpu-8g, nics: {bandwidth: 25 Gbit/s}}, nodes: 1}
options:
  - {name: one, label: staying on one machine}
  - {name: two, label: "two machines, with {devices} GPUs", set: {cluster: {nodes: 2}}}
answer: one
takeaway: More GPUs help only while a step computes for longer than its gradients take to cross the network.
assumption: The batch is small.
flip: workload.global_batch=32768
control: {label: Samples in a step}
