# LoRA on 50,000 chat samples, on what two GPU clouds rent.
#   rehearse advise configs/examples/fine-tune.yaml --objective cost
workload:
  model: qwen3-8b             # or the path of a config.json
  finetune: {method: lora, rank: 16}
  seq_len: 4096               # the longest sample
  mean_seq_len: 900
  global_batch: 32
  epochs: 2
  dataset_samples: 50000
limits: {providers: [lambda, runpod], max_devices: 8, deadline: 12 h}
