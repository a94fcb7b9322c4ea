# What verl.py sets up with Megatron. The keys are those of ../frameworks/other.yaml.
software: verl main of 2026-08-22
base: megatron

supports:
  devices: [gpu]
  not_on: [cdna2, cdna3, cdna4]
  tasks: [grpo]
  schedules: [1f1b]
  features: [pipeline, context, expert, expert_tensor, sequence_parallel, uneven_stages, zero1]
  except: [unfused_context, uneven_sequence, odd_context, biased_expert_tensor, bare_tensor_experts, offload_unsharded]
  precisions: [bf16]
  gradient_precisions: [fp32]
  optimizers: [adam]
  methods: [full]
  weights: [master]
  models: [decoder]
  fused_attention_only: true
