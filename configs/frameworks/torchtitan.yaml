# What it supports is from `config/configs.py`, `parallel_dims.py` and each model's `update_from_config`.
software: torchtitan main of 2026-08-21
base: pytorch
launcher: torchrun

supports:
  devices: [gpu]
  ports_to: [tpu, cpu]
  schedules: [gpipe, 1f1b, interleaved, zero_bubble_v]
  features: [pipeline, context, expert, expert_tensor, sequence_parallel, overlap_tensor,
    reduction_server, uneven_stages, ragged_micro_batches, zero2, zero3, partial_shard_group,
    selective, offload_parameters, pipeline_flushes, diloco]
  unlike_machines: true
  except: [overlap_without_nvlink,
    latent_context, latent_fp8_tensor, tied_pipeline, split_experts, expert_within_context,
    lone_replica, odd_context, uneven_sequence, bare_tensor_experts, eager_overlap_tensor,
    unsharded_split, shard_group_in_context, offload_unsharded, offload_unlike_parts]
  precisions: [bf16, fp8, fp32]
  gradient_precisions: [fp32]
  optimizers: [adam]
  weights: [master, autocast]
  pretraining_only: true
  fused_attention_only: true
  models: [decoder]
  methods: [full]
  has_models: [decoder]
