# The keys of Accelerate 1.13 that its reader leaves unread. `kinds.yaml` explains the lists.

includes: [fsdp]
harmless: [command_file, commands, compute_environment, deepspeed_config.deepspeed_exclusion_filter,
  deepspeed_config.deepspeed_hostfile, deepspeed_config.deepspeed_inclusion_filter,
  deepspeed_config.deepspeed_multinode_launcher, deepspeed_config.gradient_clipping, deepspeed_config.zero3_init_flag,
  deepspeed_config.zero3_save_16bit_model, downcast_bf16, machine_rank, main_process_ip, main_process_port,
  main_training_function, rdzv_backend, rdzv_conf, same_network, tpu_env, tpu_name, tpu_use_cluster, tpu_use_sudo,
  tpu_vm, tpu_zone]
minor: [debug, deepspeed_config.deepspeed_moe_layer_cls_names, deepspeed_config.offload_optimizer_nvme_path,
  deepspeed_config.offload_param_nvme_path, deepspeed_config.seq_parallel_communication_data_type, dynamo_backend,
  dynamo_config, enable_cpu_affinity, fp8_config, ipex_config, mpirun_config,
  parallelism_config.parallelism_config_cp_backend, parallelism_config.parallelism_config_cp_comm_strategy,
  parallelism_config.parallelism_config_sp_attn_implementation, parallelism_config.parallelism_config_sp_backend,
  parallelism_config.parallelism_config_sp_seq_length, parallelism_config.parallelism_config_sp_seq_length_is_variable]
major:
  unmodelled: [use_cpu]
  backend: [megatron_lm_config]
  offload: [deepspeed_config.offload_optimizer_device, deepspeed_config.offload_param_device]
