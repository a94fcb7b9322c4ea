# NeMo RL main of 2026-08-22 (7ea279a), for which there is no export. Its traits go over those of the framework that it
# trains with; ../frameworks/other.yaml explains each.
aliases: []

traits:
  offloads_for_engine: always

frameworks:
  megatron:
    traits:
      sends_fp32_gradients: []   # `grad_reduce_in_fp32: false` in examples/configs/grpo_math_1B_megatron.yaml
      sequence_parallel: true
      expert_dispatch: all_to_all
  pytorch:
    # The models of Transformers, under FSDP 2.
    traits:
      host_fitted_as: transformers
      autocasts: false
      weights: autocast
      plain_modules: true
      skips_masked_work: false
      newest_attention: flash2
