# Well-known transformers. An entry with a `base` changes only the keys that it gives.
version: 1
models:
  - {name: gpt-2, title: GPT-2, maker: OpenAI,
     aliases: [gpt-2-small, gpt-2-124m], kind: transformer, layers: 12, hidden: 768, heads: 12,
     vocab: 50257, tied_embeddings: true, bias: true, norm: layernorm, positions: learned,
     max_positions: 1024, dropout: true, usual_seq_len: 1024, usual_batch: 512,
     source: "https://huggingface.co/openai-community/gpt2", activation: gelu_new, fused_projections: true, family: gpt2}
  - {name: gpt-2-medium, title: GPT-2 Medium, maker: OpenAI,
     base: gpt-2, layers: 24, hidden: 1024, heads: 16, ffn: 4096}
  - {name: gpt-2-large, title: GPT-2 Large, maker: OpenAI,
     base: gpt-2, layers: 36, hidden: 1280, heads: 20, ffn: 5120}
  - {name: gpt-2-xl, title: GPT-2 XL, maker: OpenAI,
     aliases: [gpt-2-1.5b], base: gpt-2, layers: 48, hidden: 1600, heads: 25, ffn: 6400}
  - {name: gpt-3-175b, title: GPT-3 175B, maker: OpenAI,
     aliases: [gpt-3], base: gpt-2, layers: 96, hidden: 12288, heads: 96, head_dim: 128,
     ffn: 49152, max_positions: 2048, usual_seq_len: 2048, usual_batch: 1536,
     source: "https://arxiv.org/abs/2005.14165", activation: usual}
  - {name: gpt-3-13b, title: GPT-3 13B, maker: OpenAI,
     base: gpt-3, layers: 40, hidden: 5120, heads: 40, ffn: 20480, usual_batch: 1024}
  - {name: gpt-3-6.7b, title: GPT-3 6.7B, maker: OpenAI,
     base: gpt-3-13b, layers: 32, hidden: 4096, heads: 32, ffn: 16384}
  - {name: gpt-3-2.7b, title: GPT-3 2.7B, maker: OpenAI,
     base: gpt-3, layers: 32, hidden: 2560, heads: 32, head_dim: 80, ffn: 10240, usual_batch: 512}
  - {name: gpt-3-1.3b, title: GPT-3 1.3B, maker: OpenAI,
     base: gpt-3, layers: 24, hidden: 2048, heads: 16, ffn: 8192, usual_batch: 512}
  - {name: gpt-j-6b, title: GPT-J 6B, maker: EleutherAI,
     kind: transformer, layers: 28, hidden: 4096, heads: 16, vocab: 50400, ffn_bias: true,
     norm: layernorm, norms_per_layer: 1, extra_parameters: {output: 50400}, usual_seq_len: 2048,
     source: "https://huggingface.co/EleutherAI/gpt-j-6b", activation: gelu_new, lacks_sdpa: true,
     family: gptj, parallel_residual: true, rotary_fraction: 0.25}
  - {name: gpt-neox-20b, title: GPT-NeoX 20B, maker: EleutherAI,
     kind: transformer, layers: 44, hidden: 6144, heads: 64, vocab: 50432, bias: true,
     norm: layernorm, usual_seq_len: 2048, source: "https://huggingface.co/EleutherAI/gpt-neox-20b",
     activation: gelu_new, family: gpt_neox, parallel_residual: true, rotary_fraction: 0.25, rope_theta: 10000}
  - {name: gpt-oss-20b, title: gpt-oss 20B, maker: OpenAI,
     kind: transformer, layers: 24, hidden: 2880, heads: 64, kv_heads: 8, head_dim: 64,
     vocab: 201088, ffn: 2880, gated_ffn: true, bias: true, experts: 32, experts_per_token: 4,
     sliding_window: 128, full_attention_every: 2, extra_parameters: {layer: 64},
     source: "https://huggingface.co/openai/gpt-oss-20b", fp32_norm_weights: true, lacks_sdpa: true,
     family: gpt_oss, rope_theta: 150000, yarn: {factor: 32}}
  - {name: gpt-oss-120b, title: gpt-oss 120B, maker: OpenAI,
     base: gpt-oss-20b, layers: 36, experts: 128,
     source: "https://huggingface.co/openai/gpt-oss-120b"}

  - {name: bert-base, title: BERT Base, maker: Google,
     aliases: [bert, bert-base-uncased], kind: transformer, layers: 12, hidden: 768, heads: 12,
     vocab: 30522, tied_embeddings: true, bias: true, norm: layernorm, positions: learned,
     max_positions: 512, dropout: true, causal: false, extra_parameters: {embedding: 1536, output: 590592},
     usual_seq_len: 512, usual_batch: 256, source: "https://arxiv.org/abs/1810.04805",
     note: Counted as the bare encoder with its pooler., family: bert}
  - {name: bert-large, title: BERT Large, maker: Google,
     aliases: [bert-large-uncased], base: bert-base, layers: 24, hidden: 1024, heads: 16,
     ffn: 4096, extra_parameters: {embedding: 2048, output: 1049600}}
  - {name: roberta-large, title: RoBERTa Large, maker: Meta,
     base: bert-large, vocab: 50265, max_positions: 514, usual_batch: 8192,
     extra_parameters: {embedding: 1024, output: 1101913}, source: "https://arxiv.org/abs/1907.11692",
     note: Counted with the head for masked words., family: roberta}

  - {name: llama-2-7b, title: Llama 2 7B, maker: Meta,
     aliases: [llama-2-7b-hf], kind: transformer, layers: 32, hidden: 4096, heads: 32, vocab: 32000, ffn: 11008,
     gated_ffn: true, usual_seq_len: 4096, source: "https://arxiv.org/abs/2307.09288",
     rope_theta: 10000, norm_epsilon: 1.0e-5, family: llama}
  - {name: llama-2-13b, title: Llama 2 13B, maker: Meta,
     base: llama-2-7b, layers: 40, hidden: 5120, heads: 40, ffn: 13824}
  - {name: llama-2-70b, title: Llama 2 70B, maker: Meta,
     base: llama-2-7b, layers: 80, hidden: 8192, heads: 64, kv_heads: 8, ffn: 28672}
  - {name: llama-3-8b, title: Llama 3 8B, maker: Meta,
     aliases: [llama-3.1-8b, meta-llama-3-8b], base: llama-2-7b, kv_heads: 8, vocab: 128256,
     ffn: 14336, usual_seq_len: 8192, source: "https://arxiv.org/abs/2407.21783", rope_theta: 500000}
  - {name: llama-3-70b, title: Llama 3 70B, maker: Meta,
     aliases: [llama-3.1-70b, llama-3.3-70b, meta-llama-3-70b], base: llama-3-8b,
     layers: 80, hidden: 8192, heads: 64, ffn: 28672}
  - {name: llama-3-405b, title: Llama 3 405B, maker: Meta,
     aliases: [llama-3.1-405b], base: llama-3-8b, layers: 126, hidden: 16384, heads: 128,
     ffn: 53248, usual_batch: 2048, rope_scaling: 8}
  - {name: llama-3.2-1b, title: Llama 3.2 1B, maker: Meta,
     aliases: [llama-3-1b], base: llama-3-8b, layers: 16, hidden: 2048, head_dim: 64, ffn: 8192,
     tied_embeddings: true, source: "https://huggingface.co/meta-llama/Llama-3.2-1B", rope_scaling: 32}
  - {name: llama-3.2-3b, title: Llama 3.2 3B, maker: Meta,
     aliases: [llama-3-3b], base: llama-3.2-1b, layers: 28, hidden: 3072, heads: 24, head_dim: 128,
     source: "https://huggingface.co/meta-llama/Llama-3.2-3B"}

  - {name: tinyllama-1.1b, title: TinyLlama 1.1B, maker: TinyLlama,
     base: llama-2-7b, layers: 22, hidden: 2048, kv_heads: 4, head_dim: 64, ffn: 5632,
     usual_seq_len: 2048, source: "https://arxiv.org/abs/2401.02385"}
  - {name: smollm2-1.7b, title: SmolLM2 1.7B, maker: Hugging Face,
     base: llama-2-7b, layers: 24, hidden: 2048, head_dim: 64, vocab: 49152, ffn: 8192,
     tied_embeddings: true, usual_seq_len: 2048, rope_theta: 130000, source: "https://arxiv.org/abs/2502.02737"}
  - {name: smollm2-360m, title: SmolLM2 360M, maker: Hugging Face,
     base: smollm2-1.7b, layers: 32, hidden: 960, heads: 15, kv_heads: 5, ffn: 2560, rope_theta: 100000}
  - {name: smollm2-135m, title: SmolLM2 135M, maker: Hugging Face,
     base: smollm2-360m, layers: 30, hidden: 576, heads: 9, kv_heads: 3, ffn: 1536}

  - {name: mistral-7b, title: Mistral 7B, maker: Mistral AI,
     aliases: [mistral-7b-v0.2], base: llama-3-8b, vocab: 32000,
     source: "https://arxiv.org/abs/2310.06825", note: "Version 0.2, which has no sliding window.",
     rope_theta: 1000000, family: mistral}
  - {name: mistral-7b-v0.1, title: Mistral 7B v0.1, maker: Mistral AI,
     base: mistral-7b, sliding_window: 4096, rope_theta: 10000, note: ""}
  - {name: mistral-7b-v0.3, title: Mistral 7B v0.3, maker: Mistral AI,
     base: mistral-7b, vocab: 32768, note: "", source: "https://huggingface.co/mistralai/Mistral-7B-v0.3"}
  - {name: mistral-nemo-12b, title: Mistral NeMo 12B, maker: Mistral AI,
     aliases: [mistral-nemo], base: mistral-7b, layers: 40, hidden: 5120, vocab: 131072,
     source: "https://huggingface.co/mistralai/Mistral-Nemo-Base-2407", note: ""}
  - {name: mixtral-8x7b, title: Mixtral 8x7B, maker: Mistral AI,
     base: llama-3-8b, vocab: 32000, experts: 8, experts_per_token: 2, usual_seq_len: 4096,
     source: "https://arxiv.org/abs/2401.04088", rope_theta: 1000000, family: mixtral, router: {aux_loss: 0.02}}
  - {name: mixtral-8x22b, title: Mixtral 8x22B, maker: Mistral AI,
     base: mixtral-8x7b, layers: 56, hidden: 6144, heads: 48, ffn: 16384, expert_ffn: 16384,
     source: "https://huggingface.co/mistralai/Mixtral-8x22B-v0.1", router: {aux_loss: 0.001}}

  - {name: qwen2.5-7b, title: Qwen2.5 7B, maker: Alibaba,
     aliases: [qwen2-7b], kind: transformer, layers: 28, hidden: 3584, heads: 28, kv_heads: 4, vocab: 152064,
     ffn: 18944, gated_ffn: true, qkv_bias: true, usual_seq_len: 4096, source: "https://arxiv.org/abs/2412.15115",
     rope_theta: 1000000, norm_epsilon: 1.0e-6, family: qwen2}
  - {name: qwen2.5-0.5b, title: Qwen2.5 0.5B, maker: Alibaba,
     base: qwen2.5-7b, layers: 24, hidden: 896, heads: 14, kv_heads: 2, head_dim: 64,
     vocab: 151936, ffn: 4864, tied_embeddings: true}
  - {name: qwen2.5-1.5b, title: Qwen2.5 1.5B, maker: Alibaba,
     aliases: [qwen2-1.5b], base: qwen2.5-0.5b, layers: 28, hidden: 1536, heads: 12, head_dim: 128, ffn: 8960}
  - {name: qwen2.5-3b, title: Qwen2.5 3B, maker: Alibaba,
     base: qwen2.5-1.5b, layers: 36, hidden: 2048, heads: 16, ffn: 11008}
  - {name: qwen2.5-14b, title: Qwen2.5 14B, maker: Alibaba,
     base: qwen2.5-7b, layers: 48, hidden: 5120, heads: 40, kv_heads: 8, ffn: 13824, norm_epsilon: 1.0e-5}
  - {name: qwen2.5-32b, title: Qwen2.5 32B, maker: Alibaba,
     base: qwen2.5-14b, layers: 64, ffn: 27648}
  - {name: qwen2.5-72b, title: Qwen2.5 72B, maker: Alibaba,
     base: qwen2.5-14b, layers: 80, hidden: 8192, heads: 64, ffn: 29568}
  - {name: qwen3-8b, title: Qwen3 8B, maker: Alibaba,
     kind: transformer, layers: 36, hidden: 4096, heads: 32, kv_heads: 8, head_dim: 128,
     vocab: 151936, ffn: 12288, gated_ffn: true, qk_norm: shared, usual_seq_len: 4096,
     source: "https://arxiv.org/abs/2505.09388", rope_theta: 1000000, norm_epsilon: 1.0e-6, family: qwen3}
  - {name: qwen3-0.6b, title: Qwen3 0.6B, maker: Alibaba,
     base: qwen3-8b, layers: 28, hidden: 1024, heads: 16, ffn: 3072, tied_embeddings: true}
  - {name: qwen3-1.7b, title: Qwen3 1.7B, maker: Alibaba,
     base: qwen3-0.6b, hidden: 2048, ffn: 6144}
  - {name: qwen3-4b, title: Qwen3 4B, maker: Alibaba,
     base: qwen3-8b, hidden: 2560, ffn: 9728, tied_embeddings: true}
  - {name: qwen3-14b, title: Qwen3 14B, maker: Alibaba,
     base: qwen3-8b, layers: 40, hidden: 5120, heads: 40, ffn: 17408}
  - {name: qwen3-32b, title: Qwen3 32B, maker: Alibaba,
     base: qwen3-8b, layers: 64, hidden: 5120, heads: 64, ffn: 25600}
  - {name: qwen3-30b-a3b, title: Qwen3 30B A3B, maker: Alibaba,
     aliases: [qwen3-coder-30b-a3b], base: qwen3-8b, layers: 48, hidden: 2048, kv_heads: 4, ffn: 6144, experts: 128,
     experts_per_token: 8, expert_ffn: 768, family: qwen3_moe, router: {aux_loss: 0.001}}
  - {name: qwen3-235b-a22b, title: Qwen3 235B A22B, maker: Alibaba,
     base: qwen3-30b-a3b, layers: 94, hidden: 4096, heads: 64, ffn: 12288, expert_ffn: 1536}

  - {name: gemma-2b, title: Gemma 2B, maker: Google,
     kind: transformer, layers: 18, hidden: 2048, heads: 8, kv_heads: 1, head_dim: 256,
     vocab: 256000, ffn: 16384, gated_ffn: true, tied_embeddings: true, usual_seq_len: 8192,
     source: "https://arxiv.org/abs/2403.08295", fp32_norm_weights: true, family: gemma, activation: gelu,
     scaled_embeddings: true, zero_centered_norms: true, rope_theta: 10000, norm_epsilon: 1.0e-6}
  - {name: gemma-7b, title: Gemma 7B, maker: Google,
     base: gemma-2b, layers: 28, hidden: 3072, heads: 16, kv_heads: 16, ffn: 24576}
  - {name: gemma-2-9b, title: Gemma 2 9B, maker: Google,
     base: gemma-2b, layers: 42, hidden: 3584, heads: 16, kv_heads: 8, ffn: 14336,
     norms_per_layer: 4, sliding_window: 4096, full_attention_every: 2, source: "https://arxiv.org/abs/2408.00118",
     softcapped_logits: true, family: gemma2}
  - {name: gemma-2-2b, title: Gemma 2 2B, maker: Google,
     base: gemma-2-9b, layers: 26, hidden: 2304, heads: 8, kv_heads: 4, ffn: 9216}
  - {name: gemma-2-27b, title: Gemma 2 27B, maker: Google,
     base: gemma-2-9b, layers: 46, hidden: 4608, heads: 32, kv_heads: 16, head_dim: 128, ffn: 36864}
  - {name: gemma-3-4b, title: Gemma 3 4B, maker: Google,
     base: gemma-2-2b, layers: 34, hidden: 2560, vocab: 262208, ffn: 10240, qk_norm: shared,
     sliding_window: 1024, full_attention_every: 6, source: "https://arxiv.org/abs/2503.19786",
     softcapped_logits: false, family: gemma3, rope_theta: 1000000,
     vision: {layers: 27, hidden: 1152, norm: layernorm, learned_positions: true, patches: {image: 896, patch: 14},
       layer_types: [{name: full, mlp: {ffn: 4304, bias: true},
         attention: {heads: 16, causal: false, rotary: false, qkv_bias: true, projection_bias: true}}],
       output_parameters: 1152, merge: 4, projector: [1152]}}
  - {name: gemma-3-1b, title: Gemma 3 1B, maker: Google,
     base: gemma-2-2b, layers: 26, hidden: 1152, heads: 4, kv_heads: 1, vocab: 262144, ffn: 6912,
     qk_norm: shared, sliding_window: 512, full_attention_every: 6, source: "https://arxiv.org/abs/2503.19786",
     softcapped_logits: false, family: gemma3_text, rope_theta: 1000000}
  - {name: gemma-3-12b, title: Gemma 3 12B, maker: Google,
     base: gemma-3-4b, layers: 48, hidden: 3840, heads: 16, kv_heads: 8, ffn: 15360}
  - {name: gemma-3-27b, title: Gemma 3 27B, maker: Google,
     base: gemma-3-4b, layers: 62, hidden: 5376, heads: 32, kv_heads: 16, head_dim: 128, ffn: 21504}

  - {name: phi-2, title: Phi-2, maker: Microsoft,
     kind: transformer, layers: 32, hidden: 2560, heads: 32, vocab: 51200, bias: true,
     norm: layernorm, norms_per_layer: 1, dropout: true, extra_parameters: {output: 51200},
     usual_seq_len: 2048, source: "https://huggingface.co/microsoft/phi-2", activation: gelu_new, family: phi,
     parallel_residual: true, rotary_fraction: 0.4}
  - {name: phi-3.5-mini, title: Phi-3.5 Mini, maker: Microsoft,
     aliases: [phi-3-mini], base: llama-2-7b, hidden: 3072, head_dim: 96, vocab: 32064, ffn: 8192,
     source: "https://arxiv.org/abs/2404.14219", fused_projections: true, family: phi3}
  - {name: olmo-2-7b, title: OLMo 2 7B, maker: Ai2,
     base: llama-2-7b, vocab: 100352, qk_norm: per_head, source: "https://arxiv.org/abs/2501.00656",
     rope_theta: 500000, fp32_norm_weights: true, family: olmo2, norm_epsilon: 1.0e-6,
     other_operations: its norms after attention and the MLP}
  - {name: opt-1.3b, title: OPT 1.3B, maker: Meta,
     base: gpt-3-1.3b, heads: 32, head_dim: 64, vocab: 50272, max_positions: 2050,
     source: "https://arxiv.org/abs/2205.01068", activation: relu, fused_projections: false, family: opt}
  - {name: bloom-176b, title: BLOOM 176B, maker: BigScience,
     aliases: [bloom], kind: transformer, layers: 70, hidden: 14336, heads: 112, vocab: 250880,
     tied_embeddings: true, bias: true, norm: layernorm, positions: alibi, extra_parameters: {embedding: 28672},
     usual_seq_len: 2048, usual_batch: 2048, source: "https://arxiv.org/abs/2211.05100", lacks_sdpa: true,
     fused_projections: true, family: bloom}
  - {name: falcon-7b, title: Falcon 7B, maker: TII,
     kind: transformer, layers: 32, hidden: 4544, heads: 71, kv_heads: 1, vocab: 65024,
     tied_embeddings: true, norm: layernorm, norms_per_layer: 1, usual_seq_len: 2048,
     source: "https://arxiv.org/abs/2311.16867", fused_projections: true, family: falcon, parallel_residual: true,
     rope_theta: 10000}
  - {name: falcon-40b, title: Falcon 40B, maker: TII,
     base: falcon-7b, layers: 60, hidden: 8192, heads: 128, kv_heads: 8, ffn: 32768, norms_per_layer: 2}
  - {name: deepseek-v2-lite, title: DeepSeek-V2 Lite, maker: DeepSeek,
     kind: transformer, layers: 27, hidden: 2048, heads: 16, vocab: 102400, ffn: 10944,
     gated_ffn: true, experts: 64, experts_per_token: 6, expert_ffn: 1408, shared_expert_ffn: 2816,
     dense_layers: 1, mla: {kv_rank: 512, rope_dim: 64, nope_dim: 128, v_dim: 128},
     source: "https://arxiv.org/abs/2405.04434", rope_theta: 10000, norm_epsilon: 1.0e-6, family: deepseek_v2,
     yarn: {factor: 40, mscale: 0.707, mscale_all_dim: 0.707},
     router: {normalized: false, aux_loss: 0.001, sequence_aux_loss: true}}
  - {name: deepseek-v3, title: DeepSeek-V3, maker: DeepSeek,
     aliases: [deepseek-v3.1, deepseek-r1], base: deepseek-v2-lite, layers: 61, hidden: 7168, heads: 128, vocab: 129280, ffn: 18432,
     experts: 256, experts_per_token: 8, expert_ffn: 2048, shared_expert_ffn: 2048, dense_layers: 3,
     mla: {q_rank: 1536}, usual_batch: 4096, source: "https://arxiv.org/abs/2412.19437",
     note: Without the multi-token prediction layer., family: deepseek_v3, yarn: {mscale: 1, mscale_all_dim: 1},
     router: {score: sigmoid, normalized: true, scale: 2.5, groups: 8, groups_per_token: 4, aux_loss: 0.0001,
       expert_bias: true}}
