# The metrics that the Trainer of Transformers 4.57 and 5.17, and TRL's trainers, log, with a dot for a slash; and
# the settings that tools/interop/logs/trainer_job.cpp finds in their messages.
harmless: [loss, grad_norm, learning_rate, lr, epoch, step, eval, total_flos, train_loss, train_runtime,
  train_samples_per_second, train_steps_per_second, train_tokens_per_second, num_input_tokens_seen, num_tokens,
  mean_token_accuracy, entropy, aux_loss, ppl, remaining_time, elapsed_time, memory, tokens,
  tokens_per_second_per_gpu, token_acc, model_preparation_time,
  # DPO's.
  rewards.chosen, rewards.rejected, rewards.accuracies, rewards.margins, logps, logits]
minor: [data_parallel, use_liger_kernel, training_arguments]
major:
  task: [reward, reward_std, rewards, kl, completion_length, completions, clip_ratio, objective, policy, nll_loss,
    log_odds_ratio, log_odds_chosen, sft_loss, odds_ratio_loss]
  quantization: [quantization]
  batch: [auto_find_batch_size]
  sharding: [deepspeed, fsdp]
  optimizer: [optim]
  trained_weights: [adapters]
defaults:
  optim: [adamw_torch, adamw_torch_fused, adamw_hf, OptimizerNames.ADAMW_TORCH, OptimizerNames.ADAMW_TORCH_FUSED,
    OptimizerNames.ADAMW_HF]
