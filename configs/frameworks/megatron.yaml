# Traits are the defaults of `megatron/core/distributed`; what it supports is from `arguments.py`.
title: Megatron-LM
software: Megatron-LM core 0.19
aliases: [nemo, megatron-lm]
launcher: torchrun

traits:
  fitted_as: megatron
  host_fitted_as: transformer_engine
  hooks_sharded_units: true
  expandable_segments: true
  tunes_fp8_weights: true       # `fp8_param_gather`, in the performance recipes of NeMo
  gradient_bucket: 160 MB
  scales_buckets: true
  sends_fp32_gradients: [bf16, fp8]   # only because bf16 has too few digits to accumulate in
  widens_gradients: [fp16]
  stores_gradients_as_sent: true
  overlaps_gather: true
  slices_sends: true
  kernels: fused
  recomputes_dense_mlp: true    # a dense layer's norms are fused into its matmuls, and cannot be dropped
  offloads_gradients: false     # they add up in its gradient buffer, and are copied at the step

before:
  2024: {host_fitted_as: megatron, expandable_segments: false, tunes_fp8_weights: false}

supports:
  devices: [gpu]
  not_on: [cdna2, cdna3, cdna4]   # Transformer Engine is for CUDA
  schedules: [1f1b, interleaved]
  features: [deepep, pipeline, context, expert, expert_tensor, sequence_parallel, overlap_tensor,
    reduction_server, uneven_stages, order, zero1, zero2, zero3, partial_shard_group, selective,
    partial_recompute, serial_gradients, overlap_experts]
  unlike_machines: true
  except: [unfused_context, overlap_without_nvlink, uneven_sequence,
    order_beside_experts, odd_context, fp16_experts, biased_expert_tensor,
    compiled_recompute, bare_tensor_experts, zero23_in_pipeline, partial_chunk_recompute,
    offload_unsharded, overlap_experts_conflict, unsharded_low_precision_state]
  # Its FSDP is new, and wants other settings of CUDA than its tensor parallelism does.
  only_if_pinned: [zero2, zero3]
  precisions: [bf16, fp16, fp8, fp32]
  optimizers: [adam, sgd, momentum]
  weights: [master]
  low_precision_state: true
  pretraining_only: true
  models: [decoder]
  methods: [full]
  has_models: [decoder]
  has_fused_models: true
