# The keys of DeepSpeed 0.19 that its reader leaves unread. `kinds.yaml` explains the lists.

harmless: [_comment, bf16.auto_cast, bf16.consecutive_hysteresis, bf16.hysteresis, bf16.initial_scale_power,
  bf16.loss_scale, bf16.loss_scale_window, bf16.min_loss_scale, checkpoint, comet, comms_config, csv_monitor,
  disable_allgather, dump_state, fp16.auto_cast, fp16.consecutive_hysteresis, fp16.hysteresis, fp16.initial_scale_power,
  fp16.loss_scale, fp16.loss_scale_window, fp16.min_loss_scale, gradient_clipping, gradient_predivide_factor,
  memory_breakdown, monitor_config, optimizer.params, prescale_gradients, scheduler, seed, steps_per_print, tensorboard,
  torch_autocast.dtype, wandb, zero_allow_untested_optimizer, zero_optimization.elastic_checkpoint,
  zero_optimization.gather_16bit_weights_on_model_save, zero_optimization.ignore_unused_parameters,
  zero_optimization.load_from_fp32_weights, zero_optimization.stage3_gather_16bit_weights_on_model_save,
  zero_optimization.stage3_gather_fp16_weights_on_model_save]
minor: [activation_checkpointing.contiguous_memory_optimization, activation_checkpointing.number_checkpoints,
  activation_checkpointing.partition_activations, activation_checkpointing.profile,
  activation_checkpointing.synchronize_checkpoint_boundary, aio, bf16.check_grad_overflow, bf16.immediate_grad_update,
  comms_logger, compile, flops_profiler, seq_parallel_communication_data_type, sparse_gradients,
  tensor_parallel.tp_overlap_comm, torch_autocast.lower_precision_safe_modules, wall_clock_breakdown,
  zero_force_ds_cpu_optimizer, zero_optimization.max_live_parameters, zero_optimization.max_reuse_distance,
  zero_optimization.memory_efficient_linear, zero_optimization.mics_hierarchical_params_gather,
  zero_optimization.model_persistence_threshold, zero_optimization.offload_optimizer.buffer_count,
  zero_optimization.offload_optimizer.buffer_size, zero_optimization.offload_optimizer.fast_init,
  zero_optimization.offload_optimizer.max_in_cpu, zero_optimization.offload_optimizer.nvme_path,
  zero_optimization.offload_optimizer.pipeline_read, zero_optimization.offload_optimizer.pipeline_write,
  zero_optimization.offload_param.buffer_count, zero_optimization.offload_param.buffer_size,
  zero_optimization.offload_param.fast_init, zero_optimization.offload_param.max_in_cpu,
  zero_optimization.offload_param.nvme_path, zero_optimization.offload_param.pipeline_read,
  zero_optimization.offload_param.pipeline_write, zero_optimization.param_persistence_threshold,
  zero_optimization.prefetch_bucket_size, zero_optimization.round_robin_gradients,
  zero_optimization.stage3_model_persistence_threshold, zero_optimization.stage3_param_persistence_threshold,
  zero_optimization.stage3_prefetch_bucket_size]
major:
  offload: [zero_optimization.cpu_offload_param, zero_optimization.cpu_offload_params,
    zero_optimization.offload_optimizer.device, zero_optimization.offload_optimizer.ratio,
    zero_optimization.offload_optimizer.super_offload, zero_optimization.offload_param.device,
    zero_optimization.zenflow]
  sharding: [zero_optimization.mics_shard_size, zero_optimization.zero_hpz_partition_size]
  precision: [amp, bf16.bf16_master_weights_and_grads, bf16.bf16_optimizer_states, fp16.fp16_master_weights_and_grads]
  parallelism: [data_parallel_size, elasticity, pipeline, sequence_parallel_size]
  length: [curriculum_learning, data_efficiency]
  task: [hybrid_engine]
  unmodelled: [autotuning, compile.deepcompile, compression_training, progressive_layer_drop, quantize_training,
    sparse_attention, zero_optimization.zero_quantized_gradients, zero_optimization.zero_quantized_nontrainable_weights,
    zero_optimization.zero_quantized_weights]
defaults: {sequence_parallel_size: [1], zero_optimization.allgather_bucket_size: [5e8],
  zero_optimization.allgather_partitions: [true], zero_optimization.contiguous_gradients: [true],
  zero_optimization.mics_shard_size: [-1, 0], zero_optimization.offload_optimizer.pin_memory: [true],
  zero_optimization.offload_optimizer.ratio: [1], zero_optimization.offload_param.pin_memory: [true],
  zero_optimization.reduce_bucket_size: [5e8], zero_optimization.reduce_scatter: [true],
  zero_optimization.stage3_max_live_parameters: [1e9], zero_optimization.stage3_max_reuse_distance: [1e9],
  zero_optimization.sub_group_size: [1e9], zero_optimization.zero_hpz_partition_size: [0, 1]}
