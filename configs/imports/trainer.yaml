# The arguments of Transformers' Trainer (4.57 and 5.17), which Axolotl and LLaMA-Factory pass on. `kinds.yaml` explains
# the lists.

includes: [fsdp]
harmless: [adam_beta1, adam_beta2, adam_epsilon, average_tokens_across_devices, data_seed, dataloader_drop_last,
  dataloader_in_order, dataloader_multiprocessing_context, ddp_broadcast_buffers, ddp_timeout, debug, disable_tqdm,
  do_train, dpo_label_smoothing, eaft_alpha, enable_jit_checkpoint, fsdp_transformer_layer_cls_to_wrap,
  gradient_checkpointing_kwargs.use_reentrant, greater_is_better, hub_always_push, hub_model_id, hub_private_repo,
  hub_revision, hub_strategy, hub_token, ignore_data_skip, include_num_input_tokens_seen, include_tokens_per_second,
  label_names, learning_rate, length_column_name, load_best_model_at_end, local_rank, log_level, log_level_replica,
  log_on_each_node, logging_dir, logging_first_step, logging_nan_inf_filter, logging_steps, logging_strategy,
  lora_alpha, loraplus_lr_embedding, loraplus_lr_ratio, low_cpu_mem_usage, lr_scheduler_kwargs, lr_scheduler_type,
  max_grad_norm, metric_for_best_model, neftune_noise_alpha, output_dir, overwrite_output_dir, project, push_to_hub,
  remove_unused_columns, report_to, restore_callback_states_from_checkpoint, resume_from_checkpoint, run_name,
  save_on_each_node, save_only_model, save_safetensors, save_total_limit, seed, skip_memory_metrics, swanlab_api_key,
  swanlab_lark_secret, swanlab_lark_webhook_url, swanlab_logdir, swanlab_mode, swanlab_project, swanlab_run_name,
  swanlab_workspace, trackio_bucket_id, trackio_space_id, trackio_static_space_id, trust_remote_code, use_swanlab,
  warmup_ratio, warmup_steps, weight_decay]
minor: [accelerator_config, batch_eval_metrics, bf16_full_eval, dataloader_num_workers, dataloader_persistent_workers,
  dataloader_prefetch_factor, ddp_bucket_cap_mb, ddp_find_unused_parameters, ddp_static_graph, do_eval, do_predict,
  eval_accumulation_steps, eval_delay, eval_do_concat_batches, eval_on_start, eval_steps, eval_strategy,
  eval_use_gather_object, evaluation_strategy, fp16_full_eval, fp8_backend, fp8_enable_fsdp_float8_all_gather,
  full_determinism, group_by_length, include_for_metrics, label_smoothing_factor, liger_kernel_config, lora_dropout,
  optim_args, per_device_eval_batch_size, predict_with_generate, prediction_loss_only, ray_num_workers, save_steps,
  save_strategy, streaming, torch_compile_backend, torch_compile_mode, torch_empty_cache_steps, train_sampling_strategy,
  use_cache]
major:
  unmodelled: [no_cuda, use_cpu, use_liger_kernel]
  batch: [auto_find_batch_size]
  parallelism: [parallelism_config]
  optimizer: [optim_target_modules]
  backend: [ddp_backend]
defaults: {dataloader_pin_memory: [true], ddp_backend: [nccl]}
