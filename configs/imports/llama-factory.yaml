# The keys of LLaMA-Factory 0.9.6 that its reader leaves unread. `kinds.yaml` explains the lists.

includes: [trainer]
harmless: [_comment, adapter_folder, add_special_tokens, add_tokens, asft_alpha, buffer_size, cache_dir,
  data_shared_file_system, dataset, dataset_dir, default_system, disable_shuffling, enable_thinking,
  export_hf_on_finish, hf_hub_token, ignore_pad_token_for_loss, include_effective_tokens_per_second, infer_dtype,
  init_special_tokens, interleave_probs, ld_alpha, mask_history, master_addr, master_port, media_dir, mix_strategy,
  model_revision, moe_aux_loss_coef, ms_hub_token, new_special_tokens_config, offload_folder, om_hub_token,
  overwrite_cache, pissa_convert, pissa_init, pissa_iter, plot_loss, pref_bco_weight, pref_beta, pref_ftx,
  preprocessing_batch_size, preprocessing_num_workers, preserve_thinking, print_param_status, profiler_output_dir,
  quantization_device_map, ray_init_kwargs, ray_run_name, ray_storage_path, rope_scaling, simpo_gamma,
  split_special_tokens, template, tokenized_path, tool_format, train_from_scratch, train_on_prompt, use_fast_tokenizer,
  use_reentrant_gc, use_rslora]
minor: [adapter_name_or_path, apollo_layerwise, apollo_proj, apollo_proj_type, apollo_rank, apollo_scale,
  apollo_scale_front, apollo_scale_type, apollo_target, apollo_update_interval, audio_sampling_rate, badam_mask_mode,
  badam_mode, badam_start_block, badam_switch_interval, badam_switch_mode, badam_update_ratio, badam_verbose,
  compute_accuracy, create_new_adapter, crop_to_patches, early_stopping_steps, enable_torch_profiler, eval_dataset,
  eval_num_beams, eval_on_each_dataset, flash_attn, galore_layerwise, galore_proj_type, galore_rank, galore_scale,
  galore_target, galore_update_interval, image_do_pan_and_scan, image_max_pixels, image_min_pixels, lora_rank,
  lora_target, profile_modules, profiler_active_steps, profiler_profile_memory, profiler_record_shapes, profiler_repeat,
  profiler_wait_steps, profiler_warmup_steps, profiler_with_stack, quantization_method, quantization_type, resize_vocab,
  upcast_layernorm, upcast_lmhead_output, use_audio_in_video, use_dft_loss, use_eaft_loss, use_kv_cache, use_v1_kernels,
  val_size, video_fps, video_max_pixels, video_maxlen, video_min_pixels]
major:
  no_training: [export_dir, export_quantization_bit, infer_backend]
  task: [pref_loss, ref_model, ref_model_adapters, ref_model_quantization_bit, reward_model, use_asft_loss]
  backend: [context_parallel_size, expert_model_parallel_size, kt_config, pipeline_model_parallel_size,
    recompute_granularity, tensor_model_parallel_size, use_distributed_optimizer, use_hyper_parallel, use_kt, use_mca,
    use_unsloth]
  quantization: [quantization_bit]
  optimizer: [use_adam_mini, use_apollo, use_badam, use_galore, use_muon]
  trained_weights: [additional_target, freeze_language_model, use_llama_pro]
  unmodelled: [mixture_of_depths, shift_attn, use_dora]
defaults: {double_quantization: [true], freeze_multi_modal_projector: [true], freeze_vision_tower: [true],
  pref_loss: [sigmoid, hinge, ipo, kto_pair]}
