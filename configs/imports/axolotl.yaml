# The keys and plugins of Axolotl 0.18 that its reader leaves unread. `kinds.yaml` explains the lists.

includes: [trainer]
harmless: [adam_beta3, adam_eps, adam_epsilon2, added_tokens_overrides, auto_resume_from_checkpoints,
  axolotl.integrations.swanlab, base_model_config, base_model_ignore_patterns, center_rewards_coefficient,
  chat_template, chat_template_jinja, chat_template_kwargs, comet_api_key, comet_experiment_config,
  comet_experiment_key, comet_mode, comet_online, comet_project_name, comet_workspace, cosine_constant_lr_ratio,
  cosine_min_lr_ratio, curriculum_sampling, dataset_exact_deduplication, dataset_keep_in_memory, dataset_num_proc,
  dataset_prepared_path, dataset_processes, dataset_shard_idx, dataset_shard_num, datasets, default_system_message,
  dpo_loss_weights, dpo_use_weighting, embedding_lr, embedding_lr_scale, eot_tokens, eta_min, eval_table_size,
  experimental_skip_move_to_device, fix_untrained_tokens, fsdp_final_state_dict_type, gradio_max_new_tokens,
  gradio_server_name, gradio_server_port, gradio_share, gradio_temperature, gradio_title, hf_mlflow_log_artifacts,
  hf_use_auth_token, include_tkps, is_falcon_derived_model, is_llama_derived_model, is_mistral_derived_model,
  is_qwen_derived_model, jagged_restart_anneal_steps, jagged_restart_steps, jagged_restart_warmup_steps,
  lora_fan_in_fan_out, lora_model_dir, lora_on_cpu, loss_watchdog_patience, loss_watchdog_threshold, lr_div_factor,
  lr_groups, lr_quadratic_warmup, lr_scheduler, mean_resizing_embeddings, mlflow_experiment_name, mlflow_run_name,
  mlflow_tracking_uri, model_type, num_dataset_shards_to_save, otel_metrics_host, otel_metrics_port,
  peft_init_lora_weights, peft_use_rslora, pretrain_multipack_buffer_size, pretraining_dataset, push_dataset_to_hub,
  qlora_sharded_model_loading, ray_run_name, reinit_weights, revision_of_model, rl_beta, sample_packing_bin_size,
  sample_packing_eff_est, sample_packing_group_size, sample_packing_mp_start_method, shuffle_before_merging_datasets,
  shuffle_merged_datasets, skip_prepare_dataset, special_tokens, streaming_multipack_buffer_size, strict,
  swanlab_completion_log_interval, swanlab_completion_max_buffer, swanlab_description, swanlab_experiment_name,
  swanlab_log_completions, swanlab_log_model, tokenizer_config, tokenizer_legacy, tokenizer_save_jinja_files,
  tokenizer_type, tokenizer_use_fast, tokenizer_use_mistral_common, tokens, torchdistx_path, total_num_tokens,
  total_supervised_tokens, trackio_project_name, trackio_run_name, trackio_space_id, train_on_inputs, use_comet,
  use_mlflow, use_otel_metrics, use_tensorboard, use_trackio, use_wandb, wandb_entity, wandb_log_model, wandb_mode,
  wandb_name, wandb_project, wandb_run_id, wandb_watch]
minor: [attn_implementation, axolotl.integrations.expert_parallel, axolotl.integrations.kernels,
  axolotl.integrations.llm_compressor, batch_flattening, bnb_config_kwargs, chunked_cross_entropy_num_chunks,
  cls_model_config, cut_cross_entropy, ddp, device_map, do_bench_eval, do_causal_lm_eval, dpo_loss_type,
  dpo_padding_free, dpo_use_liger_kernel, dynamic_checkpoint, eaft_k, early_stopping_patience, embeddings_skip_upcast,
  eval_batch_size, eval_causal_lm_metrics, eval_max_new_tokens, eval_sample_packing, eval_sequence_len, evals_per_epoch,
  excess_length_strategy, expert_parallel_num_nvl_bytes, expert_parallel_token_capacity, experts_implementation,
  flash_attn_cross_entropy, flash_attn_d512, flash_attn_fuse_mlp, flash_attn_fuse_qkv, flash_attn_rms_norm,
  flash_optimum, flex_attention, flex_attn_compile_kwargs, fp32_norm_classes, fp32_norms, freeze_mm_modules,
  full_finetune, fused_attn_kernel, gc_collect_steps, gc_steps, gemma4_hybrid_attn_impl, generate_samples,
  gptq_disable_exllama, gptq_groupsize, gptq_model_v1, gpu_ids, heads_k_stride, image_resize_algorithm, image_size,
  large_head_attention, liger_cross_entropy, liger_rms_norm_gated, liger_swiglu, lisa_layers_attribute,
  lisa_step_interval, llama4_linearized_experts, llmcompressor, lora_alpha_pattern, lora_embedding_kernel,
  lora_mlp_kernel, lora_o_kernel, lora_qkv_kernel, lora_r, lora_target_linear, lora_target_modules,
  max_packed_sequence_len, max_prompt_len, min_sample_len, model_config.output_router_logits,
  model_quantization_config_kwargs, multipack_real_batches, pad_to_multiple_of, pad_to_sequence_len, peft.loftq_config,
  peft_autocast_adapter_dtype, peft_ensure_weight_tying, peft_trainable_token_indices, pretrain_multipack_attn,
  pretraining_sample_concatenation, processor_kwargs, processor_type, profiler_steps, profiler_steps_start, relora,
  relora_cpu_offload, relora_prune_method, relora_prune_ratio, resize_token_embeddings_to_32x, ring_attn_func,
  sage_attention, sample_packing_sequentially, save_first_step, saves_per_epoch, scaling_softmax, scaling_softmax_bias,
  scaling_softmax_factor, sdpa_varlen, shrink_embeddings, test_datasets, tiled_mlp_num_shards, torch_compile_options,
  unsloth_cross_entropy_loss, unsloth_lora_mlp, unsloth_lora_o, unsloth_lora_qkv, unsloth_rms_norm, unsloth_rope,
  use_dsv4_kernels, use_eaft, use_glm_dsa_kernels, use_kernels, use_scattermoe, use_sonicmoe, val_set_size,
  xformers_attention]
major:
  task: [axolotl.integrations.diffusion, axolotl.integrations.kd, diffusion, num_labels, precompute_ref_log_probs,
    process_reward_model, reward_model, trainer_cls]
  quantization: [gptq, load_in_4bit, load_in_8bit, model_quantization_config]
  precision: [float32]
  offload: [activation_offloading, gpu_memory_limit, layer_offloading, max_memory]
  recompute: [selective_checkpointing]
  parallelism: [resources_per_worker, world_size]
  trained_weights: [axolotl.integrations.spectrum, lisa_n_layers, lora_modules_to_save, lora_rank_pattern,
    lora_target_parameters, peft_layers_to_transform, unfrozen_parameters]
  architecture: [model_config, overrides_of_model_config, peft_layer_replication]
  unmodelled: [deepcompile, peft_use_dora, qat, quantize_moe_experts, tiled_mlp, use_onebitllms]
defaults: {bnb_config_kwargs.bnb_4bit_use_double_quant: [true], resources_per_worker.gpu: [1]}
