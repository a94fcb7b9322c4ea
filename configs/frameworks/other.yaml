# Any framework that has no file of its own. Every other file starts from these traits, unless it
# names another `base`. `supports` is never inherited.
title: any framework
launcher: none                  # how its processes start: torchrun, jax, tensorflow or none

traits:
  fitted_as: other              # the variant of each coefficient in coefficients.yaml that it uses
  host_fitted_as: other         # the same for the host's launch costs

  gradient_bucket: 25 MiB       # gradients are sent in buckets of about this size
  scales_buckets: false         # with a sharded optimizer, a bucket has a million parameters for each shard
  bucket_buffers: 0             # whole buckets that ZeRO 1 and 2 keep beside the gradients
  sends_fp32_gradients: []      # under these precisions, gradients travel in fp32
  pipelines_in_fp32: []         # under these, they do so in a pipeline
  widens_gradients: []          # under these, the optimizer makes an fp32 copy of its gradients
  stores_gradients_as_sent: false   # gradients that travel in fp32 are stored so too
  keeps_narrow_gradients: false # it holds 16-bit gradients beside the fp32 ones

  overlaps_gather: false        # updated weights are gathered beside the next forward pass
  gathers_by_tensor: false      # ZeRO 3 moves each parameter on its own
  prefetches: true              # ZeRO 3 moves state beside the layers' work
  overlaps_in_pipeline: true    # a stage's gradients and weights move beside its passes
  hooks_sharded_units: false    # as in FSDP, Python gathers and frees each sharded layer
  communicators: 0              # process groups that it opens whatever the degrees
  slices_sends: false           # each device of a tensor group sends only its slice to the next stage
  flat_rings: false             # large all-reduces never use trees or switches
  negotiates: false             # as in Horovod, a coordinator agrees on each tensor before it is all-reduced
  expert_dispatch: deepep       # all_to_all, or deepep, which sends a token once to each node

  kernels: eager                # norms, activations and residuals: eager, fused or compiled
  newest_attention: flash3
  kernel_age: 0                 # years by which memory-bound kernels lag those of 2024
  convolution_age: 0            # years by which cuDNN lags that of 2020
  stream_k: true                # cuBLAS shares a matmul's last wave out over all cores
  recompute_stops_early: false  # recomputation ends once the gradients have all that they need
  recomputes_dense_mlp: false   # beside fused attention, `selective` repeats a dense layer's whole MLP
  selective_by_operator: false  # `selective` keeps only the results of attention and of every second matmul
  offloads_gradients: true      # an offloaded optimizer takes the gradients off the device too
  offloads_projections: false   # under full recomputation, offloaded activations include attention's projections
  compiles: false               # the default of `software.compiled`, but on TPUs
  compiles_loss: true           # the loss is compiled with the layers
  compiles_to_graphs: true      # when compiled, one launch starts a whole pass, as with XLA or CUDA graphs
  expandable_segments: false    # its exports turn on that mode of PyTorch's allocator
  tunes_fp8_weights: false      # its tuned fp8 jobs have `software.fp8_weights`
  autocasts: false              # unsharded weights may stay in fp32, beside 16-bit copies

  weights: master               # the default of `workload.weights` for full training
  frees_gradients: false        # without a master copy, gradients are freed after each update
  copies_gradients: false       # unsharded gradients are copied into the buckets that are sent
  shifts_logits: false          # some releases hold the 16-bit logits beside a shifted fp32 copy
  chunks_loss: false            # a `plain` loss is taken as `chunked`
  keeps_frozen_inputs: false    # a sharded frozen layer that is recomputed keeps its input and that gradient until the pass ends
  optimizer_kernel: like_layers # or foreach, or fused
  plain_modules: false          # each projection is a module, attention keeps its result, and the vocabulary is not padded
  loops_over_experts: false     # each expert is a module of its own, which a Python loop calls
  skips_masked_work: true       # sparse and chunked attention have kernels of their own, and no model runs all its experts
  gathers_logits: false         # each device of a tensor group takes the loss over the whole vocabulary
  quantizes_experts: true       # QLoRA holds the experts in 4 bits too
  sequence_parallel: false      # the default of that key under tensor parallelism

  # For tasks that generate.
  offloads_for_engine: if_needed   # the trainer's state waits on the host while the engine runs; or never, or always
  engine_sleeps: true           # the default of `generation.sleep`
  holds_reference: false        # the reference model stays on the device
  removes_padding: true         # the samples of a micro-batch are joined, up to a budget of tokens
  merges_adapters: false        # the engine gets whole weights with the adapters merged in

  # Lists of `model_type`s.
  fuses_kernels_of: []          # `fused_kernels` does nothing for any other; an empty list stands for all
  fuses_loss_of: []             # the same for `loss: fused`
  packs_samples_of: []          # the same for `packing`, which is refused for any other

# Traits for a `software.year` before each of these. The earliest year that applies wins.
before:
  2025: {expert_dispatch: all_to_all}
  2024: {newest_attention: flash2, kernel_age: 1, stream_k: false}
  2023: {newest_attention: flash1, kernel_age: 2}
  2022: {newest_attention: unfused, kernel_age: 3, flat_rings: true}
  2021: {kernel_age: 4}
  2020: {convolution_age: 1}
  2019: {convolution_age: 2}
  2018: {convolution_age: 3}
  2017: {convolution_age: 4}

# What is not listed is not supported. tools/io/framework/features.cpp defines each feature.
supports:
  devices: [gpu, cpu]
  ports_to: [tpu]               # `advise` offers these too
  schedules: all
  features: all
  # not_on: []                  # architectures of those devices that it does not run on
  # except: []                  # combinations of the features above that it refuses
  # only_if_pinned: []          # features that `export` takes, but that are not searched
  # These are held only against an export. Without them, it takes any.
  # precisions, gradient_precisions, optimizers, methods, weights: lists
  # tasks: []                   # those that generate, which it runs
  # low_precision_state: false  # it takes `optimizer_precision` and `fp8_weights`
  # unlike_machines: false      # one job runs on several pools
  # pretraining_only: true      # its own program trains, with a plain loss over whole sequences
  # models: [decoder, encoder, convnet, recommender, layers, encoder_decoder, vision_transformer, speech, diffusion,
  #   vision_language]
  # fused_attention_only: true  # but in fp32
  # The kinds of model that come ready to train with it. It is advised for those to people who name no framework.
  # has_models: []
  # usual_on: [tpu]             # and only on these devices: elsewhere, PyTorch code needs no porting
  # families: []                # the `model_type`s that it has code for; it then trains Hugging Face's checkpoints
  # pipelined_families: []      # those of them that it can cut into stages
  # has_fused_models: false     # those models have hand-fused kernels
