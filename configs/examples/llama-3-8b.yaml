# What trains Llama 3 8B on 200 billion tokens fastest, and what does it cost?
#   rehearse advise configs/examples/llama-3-8b.yaml
workload:
  model: llama-3-8b
  seq_len: 8192
  global_batch: 512
  tokens: 200B
