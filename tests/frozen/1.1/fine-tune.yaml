version: 1
workload:
  model: qwen3-8b
  seq_len: 2048
  mean_seq_len: 500
  global_batch: 32
  task: dpo
  weights: pure
  finetune: {method: qlora, rank: 8, quantization: gptq}
  software: {framework: pytorch, library: transformers, fused_kernels: true, loss: plain}
cluster: {machine: dgx-a100-80gb}
strategy: {micro_batch: 1, recompute: full}
