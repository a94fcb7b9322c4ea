# The keys of `fsdp_config`, which Accelerate and the trainers share, with and without their prefix. `kinds.yaml`
# explains the lists.

harmless: [fsdp_config.cpu_ram_efficient_loading, fsdp_config.final_state_dict_type,
  fsdp_config.fsdp_cpu_ram_efficient_loading, fsdp_config.fsdp_final_state_dict_type, fsdp_config.fsdp_state_dict_type,
  fsdp_config.fsdp_sync_module_states, fsdp_config.fsdp_transformer_layer_cls_to_wrap, fsdp_config.fsdp_use_orig_params,
  fsdp_config.state_dict_type, fsdp_config.sync_module_states, fsdp_config.transformer_layer_cls_to_wrap,
  fsdp_config.use_orig_params]
minor: [fsdp_config.cpu_offload_pin_memory, fsdp_config.forward_prefetch, fsdp_config.fsdp_cpu_offload_pin_memory,
  fsdp_config.fsdp_forward_prefetch, fsdp_config.fsdp_min_num_params, fsdp_config.min_num_params]
major:
  sharding: [fsdp_config.auto_wrap_policy, fsdp_config.fsdp_auto_wrap_policy, fsdp_config.fsdp_ignored_modules,
    fsdp_config.ignored_modules]
  precision: [fsdp_config.fsdp_mixed_precision_policy, fsdp_config.mixed_precision_policy]
defaults: {fsdp_config.auto_wrap_policy: [transformer_based_wrap, size_based_wrap],
  fsdp_config.backward_prefetch: [backward_pre], fsdp_config.backward_prefetch_policy: [backward_pre],
  fsdp_config.fsdp_auto_wrap_policy: [transformer_based_wrap, size_based_wrap],
  fsdp_config.fsdp_backward_prefetch: [backward_pre], fsdp_config.fsdp_backward_prefetch_policy: [backward_pre],
  fsdp_config.fsdp_limit_all_gathers: [true], fsdp_config.limit_all_gathers: [true]}
