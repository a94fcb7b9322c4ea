# What verl.py sets up with FSDP. The keys are those of ../frameworks/other.yaml.
software: verl main of 2026-08-22
base: pytorch

supports:
  devices: [gpu]
  tasks: [grpo, ppo]
  features: [zero3, partial_shard_group]
  except: [tensor, offload_unsharded, offload_unlike_parts]
  precisions: [bf16]
  gradient_precisions: [fp32]
  optimizers: [adam]
  methods: [full, lora]
  models: [decoder]
  fused_attention_only: true
