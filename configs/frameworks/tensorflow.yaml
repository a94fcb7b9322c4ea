# The bucket is Horovod's fusion buffer.
title: TensorFlow
aliases: [tf]
launcher: tensorflow

traits:
  fitted_as: tensorflow
  negotiates: true
  sends_fp32_gradients: [fp16, bf16, fp8]
  host_fitted_as: tensorflow
  expert_dispatch: all_to_all
  gradient_bucket: 64 MiB
  autocasts: true

supports:
  devices: [gpu, tpu, cpu]
  schedules: []
  features: [expert_tensor, replicated_kv, reduction_server, parameter_server, uneven_stages,
    ragged_micro_batches, order, partial_shard_group, partial_recompute, collective,
    serial_gradients]
  except: [offload_unsharded]
