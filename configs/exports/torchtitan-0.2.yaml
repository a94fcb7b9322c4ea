# What the TOML file of torchtitan 0.2 can express.
software: torchtitan 0.2.2
base: torchtitan

traits:
  expert_dispatch: all_to_all

supports:
  devices: [gpu]
  schedules: [gpipe, 1f1b, interleaved, zero_bubble_v]
  features: [pipeline, context, expert, expert_tensor, sequence_parallel, overlap_tensor,
    reduction_server, uneven_stages, ragged_micro_batches, zero2, zero3, partial_shard_group,
    selective, offload_parameters, pipeline_flushes]
  except: [overlap_without_nvlink,
    latent_context, latent_fp8_tensor, qk_norm_pipeline, expert_within_context, lone_replica,
    odd_context, bare_tensor, eager_overlap_tensor, unsharded_split, shard_group_in_context,
    offload_unsharded, offload_unlike_parts]
  precisions: [bf16, fp8, fp32]
  gradient_precisions: [fp32]
  optimizers: [adam]
  weights: [master, autocast]
  pretraining_only: true
  fused_attention_only: true
  models: [decoder]
  methods: [full]
