title: PaddlePaddle
traits:
  fitted_as: paddle
  sends_fp32_gradients: [fp16, bf16, fp8]
  host_fitted_as: paddle
  gradient_bucket: 32 MiB

supports:
  devices: [gpu, cpu]
  schedules: [gpipe, 1f1b, interleaved]
  features: [deepep, pipeline, context, expert, expert_tensor, replicated_kv, sequence_parallel,
    overlap_tensor, reduction_server, parameter_server, uneven_stages, ragged_micro_batches, order,
    zero1, zero2, zero3, partial_shard_group, selective, partial_recompute, offload_parameters,
    offload_activations, collective, serial_gradients]
