# verl main of 2026-08-22 (1dda039). Its traits go over those of the framework that it trains with;
# ../frameworks/other.yaml explains each.
aliases: []

traits:
  expert_dispatch: all_to_all

frameworks:
  pytorch:
    # The models of Transformers, under FSDP.
    traits:
      host_fitted_as: transformers
      autocasts: false
      weights: autocast
      plain_modules: true
      skips_masked_work: false
      newest_attention: flash2
      optimizer_kernel: foreach
    before:
      2026: {loops_over_experts: true, recompute_stops_early: false}
  megatron:
    traits:
      sequence_parallel: true
