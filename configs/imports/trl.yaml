# The keys of TRL 1.10 and of the alignment handbook that their reader leaves unread. `kinds.yaml` explains the lists.

includes: [trainer]
harmless: [assistant_only_loss, beta, bnb_4bit_quant_storage, bnb_4bit_quant_type, chat_template, chat_template_path,
  completion_only_loss, dataset_config, dataset_kwargs, dataset_mixer, dataset_mixture, dataset_name, dataset_num_proc,
  dataset_splits, dataset_test_split, dataset_text_field, dataset_train_split, datasets, disable_dropout, eos_token,
  hub_model_revision, label_smoothing, loss_weights, model_revision, pad_token, preprocessing_num_workers,
  router_aux_loss_coef, shuffle_dataset, text_column, truncation_mode, use_rslora]
minor: [dataset_streaming, eval_packing, lora_r, lora_target_modules, loss_type, max_prompt_length, packing_strategy,
  pad_to_multiple_of, padding_free, sync_ref_model, use_bnb_nested_quant]
major:
  task: [lora_task_type, max_completion_length, num_generations, precompute_ref_log_probs]
  sharding: [accelerate_config]
  quantization: [load_in_4bit, load_in_8bit]
  trained_weights: [lora_modules_to_save, lora_target_parameters]
  unmodelled: [use_dora]
defaults: {lora_task_type: [causal_lm]}
