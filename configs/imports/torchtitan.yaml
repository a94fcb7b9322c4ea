# The keys of torchtitan 0.2.2 that its reader leaves unread. `kinds.yaml` explains the lists.

harmless: [checkpoint, comm, debug.seed, job.config_file, job.description, job.dump_folder, job.print_args,
  job.print_config, job.save_config_file, job.use_for_integration_test, lr_scheduler, metrics, model.hf_assets_path,
  model.print_after_conversion, model.tokenizer_path, optimizer.beta1, optimizer.beta2, optimizer.eps, optimizer.lr,
  optimizer.weight_decay, profiling.profile_freq, profiling.save_memory_snapshot_folder, profiling.save_traces_folder,
  training.dataset, training.dataset_path, training.deterministic, training.max_norm, training.seed,
  validation.dataset, validation.dataset_path, validation.freq, validation.local_batch_size, validation.seq_len,
  validation.steps,
  # `model.converters` turns these on.
  float8, mx, quantize]
minor: [activation_checkpoint, compile.backend, debug, optimizer.early_step_in_backward, optimizer.implementation,
  parallelism.context_parallel_load_balancer, parallelism.context_parallel_rotate_method,
  parallelism.expert_parallel_comm_backend, parallelism.module_fqns_per_model_part,
  parallelism.pipeline_parallel_expert_parallel_overlap, parallelism.pipeline_parallel_first_stage_less_layers,
  parallelism.pipeline_parallel_last_stage_less_layers, profiling.enable_memory_snapshot,
  profiling.enable_profiling, training.dataloader, training.gc_freq,
  validation.enable]
major:
  optimizer: [optimizer.name]
  unmodelled: [experimental, fault_tolerance.enable, job.custom_config_module, parallelism.disable_loss_parallel]
defaults: {optimizer.name: [adam, adamw], training.mixed_precision_reduce: [float32]}
