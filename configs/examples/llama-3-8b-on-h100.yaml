# One plan in detail: Llama 3 8B on 64 H100s.
#   rehearse simulate configs/examples/llama-3-8b-on-h100.yaml
workload:
  model: llama-3-8b
  seq_len: 8192
  global_batch: 512
  tokens: 200B
cluster: {machine: a3-highgpu-8g, nodes: 8}
strategy: {tensor: 2, sequence_parallel: true, micro_batch: 1, sharding: optimizer}
