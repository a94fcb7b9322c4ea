# The bucket is Horovod's fusion buffer.
title: MXNet
traits:
  fitted_as: mxnet
  negotiates: true
  host_fitted_as: mxnet
  expert_dispatch: all_to_all
  gradient_bucket: 64 MiB
  kernels: fused

supports:
  devices: [gpu, cpu]
  schedules: []
  features: [expert_tensor, replicated_kv, reduction_server, parameter_server, uneven_stages,
    ragged_micro_batches, order, partial_shard_group, partial_recompute, collective,
    serial_gradients]
  except: [offload_unsharded]
