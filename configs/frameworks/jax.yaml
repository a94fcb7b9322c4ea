# It supports what MaxText's configuration can express.
title: JAX
software: MaxText 0.2.4
aliases: [maxtext]
launcher: jax
default_on: [tpu]

traits:
  fitted_as: jax
  host_fitted_as: jax
  expert_dispatch: all_to_all
  gradient_bucket: 32 MiB
  scales_buckets: true          # XLA combines small collectives
  overlaps_gather: true
  slices_sends: true
  kernels: compiled
  compiles: true
  offloads_projections: true    # MaxText's `qkv_proj_offloaded`, and the `custom` policies of its recipes
  recompute_stops_early: true

supports:
  devices: [gpu, tpu]
  ports_to: [cpu]
  schedules: [gpipe]
  features: [pipeline, context, expert, sequence_parallel, reduction_server, zero1, zero3,
    selective, offload_parameters, offload_activations]
  except: [fp8_accumulation, uneven_chip_batch, split_layer_pairs,
    zero1_beyond_llama, zero1_on_split_chips,   # ZeRO-1 needs `shard_mode=explicit`, and its tests skip TPU v7
    odd_context, zero23_in_pipeline, unsharded_context, shard_group_in_context, offload_without_recompute]
  only_if_pinned: [offload_activations]
  precisions: [bf16, fp8, fp32]
  gradient_precisions: [fp32, bf16]
  optimizers: [adam, sgd]
  weights: [master, autocast]
  pretraining_only: true
  models: [decoder]
  methods: [full]
  has_models: [decoder]
  usual_on: [tpu]
