# What its export sets up. The families are those with a model of its own in `components/models/`, which alone have
# expert parallelism. It splits none of them by tensors.
title: NeMo AutoModel
software: NeMo AutoModel main of 2026-08-22
aliases: [nemo-automodel]
base: pytorch
launcher: torchrun

traits:
  optimizer_kernel: fused
  chunks_loss: true
  skips_masked_work: false      # its recipes run sparse attention under a mask

supports:
  devices: [gpu]
  not_on: [cdna2, cdna3, cdna4]   # Transformer Engine is for CUDA
  schedules: [1f1b, interleaved]
  features: [deepep, pipeline, expert, uneven_stages, zero2, zero3]
  except: [tensor, whole_experts, tied_pipeline, few_micro_batches, unsharded_split, hybrid_sharding,
    offload]
  precisions: [bf16]
  gradient_precisions: [fp32]
  optimizers: [adam]
  weights: [master, autocast]
  fused_attention_only: true
  models: [decoder]
  methods: [full, lora]
  has_models: [decoder]
  # It has DeepSeek-V3.2 too, but under `sdpa`, as its recipe sets it, a token there sees later ones.
  families: [deepseek_v3, gemma4, glm4_moe, glm_moe_dsa, gpt_oss, kimi_k2, minimax_m2, nemotron_h,
    qwen3_5_moe, qwen3_5_moe_text, qwen3_moe, qwen3_next, qwen3_vl_moe]
  pipelined_families: [deepseek_v3, glm4_moe, glm_moe_dsa, kimi_k2, minimax_m2, qwen3_moe]
