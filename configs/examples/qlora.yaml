# The cheapest way to fine-tune an 8B model on 100 million tokens.
#   rehearse advise configs/examples/qlora.yaml --objective cost
workload:
  model: llama-3-8b
  seq_len: 2048
  global_batch: 16
  tokens: 100M
  finetune: {method: qlora, rank: 16}
limits: {kinds: [gpu], max_devices: 8}
