# The overrides of verl main of 2026-08-22 that its reader leaves unread. `kinds.yaml` explains the lists.

common_words: [actor_rollout_ref, rollout, ppo, critic, reward, vllm, megatron, fsdp_config, optim]
harmless: [actor_rollout_ref.actor.checkpoint, actor_rollout_ref.actor.clip_ratio, actor_rollout_ref.actor.clip_ratio_c,
  actor_rollout_ref.actor.clip_ratio_high, actor_rollout_ref.actor.clip_ratio_low, actor_rollout_ref.actor.grad_clip,
  actor_rollout_ref.actor.kl_loss_coef, actor_rollout_ref.actor.kl_loss_type, actor_rollout_ref.actor.loss_agg_mode,
  actor_rollout_ref.actor.optim.betas, actor_rollout_ref.actor.optim.clip_grad, actor_rollout_ref.actor.optim.lr,
  actor_rollout_ref.actor.optim.lr_warmup_steps, actor_rollout_ref.actor.optim.lr_warmup_steps_ratio,
  actor_rollout_ref.actor.optim.weight_decay, actor_rollout_ref.actor.policy_loss, actor_rollout_ref.actor.shuffle,
  actor_rollout_ref.model.lora_alpha, actor_rollout_ref.model.trust_remote_code, actor_rollout_ref.model.use_shm,
  actor_rollout_ref.nccl_timeout, actor_rollout_ref.rollout.calculate_log_probs, actor_rollout_ref.rollout.disable_log_stats,
  actor_rollout_ref.rollout.load_format, actor_rollout_ref.rollout.prompt_length, actor_rollout_ref.rollout.response_length,
  actor_rollout_ref.rollout.max_model_len, actor_rollout_ref.rollout.temperature, actor_rollout_ref.rollout.top_k,
  actor_rollout_ref.rollout.top_p, actor_rollout_ref.rollout.val_kwargs, algorithm.gamma, algorithm.kl_ctrl,
  algorithm.kl_penalty, algorithm.lam, algorithm.norm_adv_by_std_in_grpo, critic.optim, data.filter_overlong_prompts,
  data.filter_overlong_prompts_workers, data.prompt_key, data.return_raw_chat, data.seed, data.shuffle, data.train_files,
  data.truncation, data.trust_remote_code, data.val_batch_size, data.val_files, trainer.critic_warmup,
  trainer.default_hdfs_dir, trainer.default_local_dir, trainer.experiment_name, trainer.log_val_generations, trainer.logger,
  trainer.max_actor_ckpt_to_keep, trainer.max_critic_ckpt_to_keep, trainer.project_name, trainer.resume_mode,
  trainer.total_epochs, trainer.val_before_train, actor_rollout_ref.actor.optim.lr_decay_style,
  actor_rollout_ref.actor.optim.lr_scheduler_type, actor_rollout_ref.actor.optim.min_lr, actor_rollout_ref.model.lora.alpha,
  actor_rollout_ref.model.lora_adapter_path, actor_rollout_ref.actor.fsdp_config.use_orig_params,
  data.apply_chat_template_kwargs, data.custom_cls]
minor: [actor_rollout_ref.actor.entropy_checkpointing, actor_rollout_ref.actor.entropy_coeff,
  actor_rollout_ref.actor.entropy_from_logits_with_chunking, actor_rollout_ref.actor.fsdp_config.forward_prefetch,
  actor_rollout_ref.actor.fsdp_config.optimizer_offload, actor_rollout_ref.actor.fsdp_config.param_offload,
  actor_rollout_ref.actor.fsdp_config.reshard_after_forward, actor_rollout_ref.actor.megatron.dist_checkpointing_path,
  actor_rollout_ref.actor.megatron.grad_offload, actor_rollout_ref.actor.megatron.optimizer_offload,
  actor_rollout_ref.actor.megatron.override_transformer_config, actor_rollout_ref.actor.megatron.param_offload,
  actor_rollout_ref.actor.megatron.use_dist_checkpointing, actor_rollout_ref.actor.megatron.use_mbridge,
  actor_rollout_ref.actor.megatron.vanilla_mbridge, actor_rollout_ref.actor.ppo_max_token_len_per_gpu,
  actor_rollout_ref.actor.ppo_micro_batch_size_per_gpu, actor_rollout_ref.actor.use_torch_compile,
  actor_rollout_ref.model.use_fused_kernels, actor_rollout_ref.model.use_liger, actor_rollout_ref.ref,
  actor_rollout_ref.rollout.checkpoint_engine, actor_rollout_ref.rollout.enable_chunked_prefill,
  actor_rollout_ref.rollout.enable_prefix_caching, actor_rollout_ref.rollout.engine_kwargs,
  actor_rollout_ref.rollout.layered_summon, actor_rollout_ref.rollout.log_prob_max_token_len_per_gpu,
  actor_rollout_ref.rollout.log_prob_micro_batch_size_per_gpu, actor_rollout_ref.rollout.log_prob_use_dynamic_bsz,
  actor_rollout_ref.rollout.max_num_batched_tokens, actor_rollout_ref.rollout.mode, critic, custom_reward_function,
  ray_kwargs, reward.custom_reward_function, reward.reward_kwargs, reward.reward_manager, trainer.balance_batch,
  trainer.test_freq, trainer.v1.sampler, trainer.v1.separate_async.parameter_sync_step,
  actor_rollout_ref.actor.fsdp_config.entropy_checkpointing, actor_rollout_ref.actor.fsdp_config.entropy_from_logits_with_chunking,
  actor_rollout_ref.actor.fsdp_config.mixed_precision.buffer_dtype, actor_rollout_ref.actor.fsdp_config.mixed_precision.reduce_dtype,
  actor_rollout_ref.actor.optim.override_optimizer_config.overlap_cpu_optimizer_d2h_h2d,
  actor_rollout_ref.actor.optim.override_optimizer_config.use_precision_aware_optimizer, actor_rollout_ref.actor.profiler,
  actor_rollout_ref.model.lora.merge, actor_rollout_ref.rollout.profiler, algorithm.rollout_correction, global_profiler,
  reward_model.reward_kwargs, reward_model.reward_manager]
major:
  task: [actor_rollout_ref.rollout.multi_turn, algorithm.filter_groups, distillation, reward.reward_model, reward_model.enable]
  backend: [actor_rollout_ref.actor.veomni, actor_rollout_ref.actor.engine]
  encoder: [data.image_key, data.video_key]
  quantization: [actor_rollout_ref.rollout.quantization]
  precision: [actor_rollout_ref.actor.fsdp_config.mixed_precision.param_dtype, actor_rollout_ref.actor.megatron.dtype,
    actor_rollout_ref.rollout.dtype]
  offload: [actor_rollout_ref.actor.fsdp_config.offload_policy, actor_rollout_ref.model.enable_activation_offload]
  unmodelled: [actor_rollout_ref.model.use_remove_padding, actor_rollout_ref.actor.megatron.use_remove_padding]
defaults:
  actor_rollout_ref.actor.fsdp_config.mixed_precision.param_dtype: [bf16]
  actor_rollout_ref.actor.megatron.dtype: [bfloat16]
  actor_rollout_ref.actor.megatron.use_remove_padding: ["true"]
  actor_rollout_ref.rollout.dtype: [bfloat16]
  actor_rollout_ref.model.use_remove_padding: ["true"]
  actor_rollout_ref.actor.fsdp_config.reshard_after_forward: ["true"]
  trainer.balance_batch: ["true"]
