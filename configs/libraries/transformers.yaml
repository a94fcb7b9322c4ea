# The models and Trainer of Hugging Face, which TRL, Axolotl and LLaMA-Factory build on. Its traits
# go over those of the framework that it runs on; ../frameworks/other.yaml explains each. They are
# from Transformers 4.57 and 5.17, PEFT 0.18 and Accelerate 1.13.
aliases: [trl, huggingface, axolotl, llama-factory]

traits:
  host_fitted_as: transformers
  kernels: eager
  newest_attention: flash3      # `sdpa`, the default since version 4.36, takes cuDNN from Hopper on in PyTorch 2.13
  autocasts: false              # `weights` says how they are stored
  plain_modules: true
  skips_masked_work: false
  gathers_logits: true          # the plan of `lm_head` gathers its output
  recompute_stops_early: true
  quantizes_experts: false      # since version 5 they are no `nn.Linear`, which alone bitsandbytes replaces
  # TRL 1.10's GRPOTrainer, with vLLM on the same devices.
  offloads_for_engine: never
  engine_sleeps: false
  holds_reference: true
  removes_padding: false
  merges_adapters: true

  # Liger 0.8.2 (`monkey_patch.py`) skips any other model without an error. For gpt-oss and Qwen3-VL it leaves the
  # MLP unfused, and for Granite the loss.
  fuses_kernels_of: [gemma, gemma2, gemma3, gemma3_text, gemma4, gemma4_text, glm4, granite, llama, llama4, llama4_text,
    ministral, mistral, mixtral, olmo2, olmo3, phi3, qwen2, qwen2_5_vl, qwen2_5_vl_text, qwen2_vl, qwen3, qwen3_5,
    qwen3_5_moe, qwen3_5_moe_text, qwen3_5_text, qwen3_moe, qwen3_next, smollm3]
  fuses_loss_of: [gemma, gemma2, gemma3, gemma3_text, gemma4, gemma4_text, glm4, gpt_oss, llama, llama4, llama4_text,
    ministral, mistral, mixtral, olmo2, olmo3, phi3, qwen2, qwen2_5_vl, qwen2_5_vl_text, qwen2_vl, qwen3, qwen3_5,
    qwen3_5_moe, qwen3_5_moe_text, qwen3_5_text, qwen3_moe, qwen3_next, qwen3_vl, qwen3_vl_moe, qwen3_vl_moe_text,
    qwen3_vl_text, smollm3]
  # tests/training measures that packed samples stay apart in these. In others, such as gpt-oss, Qwen3.5, OPT, Falcon
  # and BLOOM, masks, recurrent states or chunks take no notice of where a sample starts.
  packs_samples_of: [cohere, cohere2, dbrx, deepseek_v2, deepseek_v3, deepseek_v32, gemma, gemma2, gemma3, gemma3_text,
    gemma4, gemma4_text, glm4_moe, glm_moe_dsa, gpt2, gpt_bigcode, gpt_neox, gptj, granite, llama, minimax_m2, ministral3,
    mistral, mixtral, olmo, olmo2, olmo3, phi, phi3, qwen2, qwen2_moe, qwen3, qwen3_moe, smollm3, starcoder2]

before:
  # Until version 5, checkpoints were reentrant, and so ran a layer to its end.
  2026: {loops_over_experts: true, quantizes_experts: true, recompute_stops_early: false, shifts_logits: true,
    newest_attention: flash2}
  2024: {newest_attention: unfused, shifts_logits: false}

frameworks:
  pytorch:
    traits:
      weights: autocast         # `bf16=True` around a model in fp32, as TRL and LLaMA-Factory load it
      copies_gradients: true    # Trainer leaves `gradient_as_bucket_view` off
      optimizer_kernel: fused
    before:
      2026:
        optimizer_kernel: foreach   # `adamw_torch_fused` is the default since version 4.55
        keeps_frozen_inputs: true   # FSDP1 hooks them to reshard the layer, and removes its hooks after the pass
      2023: {optimizer_kernel: like_layers}
  deepspeed:
    traits:
      optimizer_kernel: fused
      bucket_buffers: 0         # `auto` makes them as small as one matrix
