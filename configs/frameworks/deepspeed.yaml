# Traits are the defaults of `runtime/zero/config.py`; it supports what its JSON file can express.
title: DeepSpeed
software: DeepSpeed 0.19
launcher: torchrun

traits:
  fitted_as: deepspeed
  host_fitted_as: megatron
  expert_dispatch: all_to_all
  gradient_bucket: 1 GB
  bucket_buffers: 2             # with `contiguous_gradients` and `overlap_comm`
  pipelines_in_fp32: [bf16]     # in `BF16_Optimizer`
  widens_gradients: [fp16, bf16, fp8]
  stores_gradients_as_sent: true
  keeps_narrow_gradients: true
  gathers_by_tensor: true
  slices_sends: true
  kernels: fused
  compiles_to_graphs: false
  expandable_segments: true

before:
  2024: {expandable_segments: false}
  2022: {prefetches: false}

supports:
  devices: [gpu]
  # A pipeline is set up in code, and so has to be pinned.
  schedules: [gpipe, 1f1b]
  features: [reduction_server, uneven_stages, ragged_micro_batches, zero1, zero2, zero3,
    offload_parameters, serial_gradients]
  except: [sharded_tables, tensor_beyond_decoders, offload_unsharded]
  precisions: [bf16, fp16, fp32]
  gradient_precisions: [fp32, fp16, bf16]
  optimizers: [adam, adagrad, lamb, sgd, momentum]
  weights: [master]
  has_models: [decoder, encoder, encoder_decoder, vision_transformer, speech, diffusion, vision_language]
