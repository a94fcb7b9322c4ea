title: Nanotron
launcher: torchrun

traits:
  fitted_as: nanotron
  sends_fp32_gradients: [fp16, bf16, fp8]
  host_fitted_as: transformer_engine
  communicators: 7              # `parallel/context.py` opens them all
  expert_dispatch: all_to_all
  stores_gradients_as_sent: true
  kernels: fused

supports:
  devices: [gpu]
  schedules: [gpipe, 1f1b]
  features: [pipeline, expert, expert_tensor, sequence_parallel, overlap_tensor, reduction_server,
    uneven_stages, ragged_micro_batches, order, zero1, partial_shard_group, selective, collective,
    serial_gradients]
  except: [offload_unsharded]
