# The keys of LLaMA-Factory's v1 format, as of 0.9.6, that its reader leaves unread. `kinds.yaml` explains the lists.

harmless: [cp_mode, custom_chat_template, dist_config.cp_mode, dist_config.dcp_path, dist_timeout, dpo_label_smoothing,
  init_config, ld_alpha, learning_rate, logging_steps, lr_scheduler_config, max_grad_norm, max_new_tokens, optim_config,
  output_dir, peft_config.lora_alpha, peft_config.use_rslora, pref_beta, pref_ftx, resume_from_checkpoint,
  sample_backend, save_ckpt_as_hf, save_total_limit, seed, template, train_dataset, trust_remote_code]
minor: [batching_workers, eval_dataset, flash_attn, full_determinism, kernel_config, peft_config.adapter_name_or_path,
  save_epochs, save_steps]
major:
  no_training: [peft_config.export_dir]
  task: [model_class, pref_loss]
  backend: [dist_config.name]
  batch: [batching_strategy]
  quantization: [quant_config]
  sharding: [mp_replicate_size, mp_shard_size]
defaults: {batching_strategy: [normal], model_class: [llm], mp_replicate_size: [1], pref_loss: [sigmoid]}
