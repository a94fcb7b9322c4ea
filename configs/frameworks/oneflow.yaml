title: OneFlow
traits:
  fitted_as: oneflow
  host_fitted_as: oneflow
  expert_dispatch: all_to_all
  gradient_bucket: 16 MiB
  slices_sends: true
  kernels: fused

supports:
  devices: [gpu]
  schedules: [gpipe, 1f1b, interleaved]
  features: [pipeline, context, expert, expert_tensor, replicated_kv, sequence_parallel,
    overlap_tensor, reduction_server, parameter_server, uneven_stages, ragged_micro_batches, order,
    zero1, zero2, zero3, partial_shard_group, selective, partial_recompute, offload_parameters,
    offload_activations, collective, serial_gradients]
