version: 1
workload:
  model: qwen3-30b-a3b
  seq_len: 4096
  global_batch: 128
  optimizer: none
  software: {framework: torchtitan, loss: chunked}
cluster: {machine: dgx-h100, nodes: 4}
strategy: {pipeline: 2, expert: 8, micro_batch: 1, schedule: zero_bubble_v, expert_dispatch: deepep}
