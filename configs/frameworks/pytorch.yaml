# The bucket is the default of `reducer.hpp`.
title: PyTorch
aliases: [torch, fsdp]
launcher: torchrun
default_on: [gpu, cpu]

traits:
  fitted_as: pytorch
  sends_fp32_gradients: [fp16, bf16, fp8]
  host_fitted_as: pytorch
  overlaps_gather: true
  overlaps_in_pipeline: false   # `perform_reduce_grad` of version 2.13 runs after the last pass, and is waited for
  hooks_sharded_units: true
  compiles_to_graphs: false     # Inductor launches each kernel from Python
  expandable_segments: true
  autocasts: true
  frees_gradients: true
  selective_by_operator: true
  recompute_stops_early: true

before:
  2025: {compiles_loss: false}   # under FSDP, each layer was compiled by itself
  2024: {recompute_stops_early: false, expandable_segments: false}   # both came with version 2.1

supports:
  devices: [gpu, cpu]
  ports_to: [tpu]
  schedules: [gpipe, 1f1b, interleaved, zero_bubble_v]
  features: [deepep, pipeline, context, expert, expert_tensor, replicated_kv, sequence_parallel,
    overlap_tensor, reduction_server, uneven_stages, ragged_micro_batches, order, zero1, zero2,
    zero3, partial_shard_group, selective, partial_recompute, offload_parameters,
    offload_activations, collective, serial_gradients, diloco, batch_shares]
  except: [odd_context]
