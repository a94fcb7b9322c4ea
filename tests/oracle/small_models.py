"""Small configurations of each family that has a newer type of layer, with Transformers' class."""

import copy


def text(model_type, **fields):
    sizes = {"num_hidden_layers": 4, "hidden_size": 512, "num_attention_heads": 8, "vocab_size": 2048}
    return {"model_type": model_type, **sizes, "intermediate_size": 1536, "pad_token_id": 0, **fields}


EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 256}
DELTANET = {"num_key_value_heads": 2, "head_dim": 64, "linear_num_key_heads": 4, "linear_num_value_heads": 8}
SPARSE = {
    **EXPERTS,
    "num_key_value_heads": 8,
    "n_routed_experts": 8,
    "n_group": 1,
    "topk_group": 1,
    "first_k_dense_replace": 1,
    "q_lora_rank": 192,
    "kv_lora_rank": 128,
    "qk_rope_head_dim": 32,
    "qk_nope_head_dim": 32,
    "v_head_dim": 64,
    "index_n_heads": 4,
    "index_head_dim": 64,
    "index_topk": 128,
}
QWEN_TOWER = {"depth": 4, "hidden_size": 256, "intermediate_size": 768, "num_heads": 4, "out_hidden_size": 512}
TOWER = {"num_hidden_layers": 3, "hidden_size": 256, "intermediate_size": 768, "num_attention_heads": 4}
GEMMA4 = text(
    "gemma4_text",
    num_hidden_layers=7,
    num_key_value_heads=4,
    head_dim=64,
    global_head_dim=128,
    num_global_key_value_heads=2,
    attention_k_eq_v=True,
    hidden_size_per_layer_input=0,
    enable_moe_block=True,
    num_experts=8,
    top_k_experts=2,
    moe_intermediate_size=128,
)
LLAMA4 = text(
    "llama4_text",
    num_key_value_heads=2,
    head_dim=64,
    attention_chunk_size=128,
    intermediate_size_mlp=1024,
    num_local_experts=4,
    interleave_moe_layer_step=2,
)
QWEN3_VL = text("qwen3_vl_text", num_key_value_heads=2, head_dim=128)

MODELS = {
    "qwen3_next": ("Qwen3NextForCausalLM", text("qwen3_next", **DELTANET, **EXPERTS, num_experts=8)),
    "qwen3_5_text": ("Qwen3_5ForCausalLM", text("qwen3_5_text", **DELTANET)),
    "qwen3_5_moe_text": ("Qwen3_5MoeForCausalLM", text("qwen3_5_moe_text", **DELTANET, **EXPERTS, num_experts=8)),
    "nemotron_h": (
        "NemotronHForCausalLM",
        text(
            "nemotron_h",
            **EXPERTS,
            num_hidden_layers=6,
            hybrid_override_pattern="M-M*ME",
            num_key_value_heads=2,
            head_dim=64,
            mamba_num_heads=16,
            n_groups=2,
            moe_shared_expert_intermediate_size=512,
        ),
    ),
    "deepseek_v32": ("DeepseekV32ForCausalLM", text("deepseek_v32", **SPARSE)),
    "glm_moe_dsa": ("GlmMoeDsaForCausalLM", text("glm_moe_dsa", **SPARSE)),
    "glm4_moe": ("Glm4MoeForCausalLM", text("glm4_moe", **EXPERTS, num_key_value_heads=2, n_routed_experts=8)),
    "minimax_m2": ("MiniMaxM2ForCausalLM", text("minimax_m2", num_local_experts=8, num_experts_per_tok=2)),
    "gemma4_text": ("Gemma4ForCausalLM", GEMMA4),
    "llama4_text": ("Llama4ForCausalLM", LLAMA4),
    "granite": ("GraniteForCausalLM", text("granite")),
    "ministral3": ("Ministral3ForCausalLM", text("ministral3")),
    "olmo3": ("Olmo3ForCausalLM", text("olmo3")),
    "smollm3": ("SmolLM3ForCausalLM", text("smollm3")),
    "modernbert": ("ModernBertForMaskedLM", text("modernbert")),
    "t5": (
        "T5ForConditionalGeneration",
        {
            "model_type": "t5",
            "num_layers": 3,
            "num_decoder_layers": 2,
            "d_model": 512,
            "num_heads": 6,
            "d_ff": 1024,
            "vocab_size": 2048,
            "feed_forward_proj": "gated-gelu",
            "decoder_start_token_id": 0,
        },
    ),
    "vit": (
        "ViTForImageClassification",
        {"model_type": "vit", **TOWER, "architectures": ["ViTForImageClassification"], "num_labels": 10},
    ),
    "whisper": (
        "WhisperForConditionalGeneration",
        {
            "model_type": "whisper",
            "d_model": 256,
            "vocab_size": 2048,
            "max_source_positions": 300,
            **{
                f"{stack}_{key}": size
                for stack in ("encoder", "decoder")
                for key, size in [("attention_heads", 4), ("ffn_dim", 768)]
            },
            "encoder_layers": 3,
            "decoder_layers": 2,
            "pad_token_id": 0,
            "decoder_start_token_id": 0,
        },
    ),
    "flux": (
        "FluxTransformer2DModel",
        {
            "_class_name": "FluxTransformer2DModel",
            "num_layers": 2,
            "num_single_layers": 3,
            "num_attention_heads": 4,
            "joint_attention_dim": 256,
            "guidance_embeds": True,
        },
    ),
    "qwen3_vl": (
        "Qwen3VLForConditionalGeneration",
        {
            "model_type": "qwen3_vl",
            "image_token_id": 7,
            "text_config": QWEN3_VL,
            "vision_config": {**QWEN_TOWER, "deepstack_visual_indexes": [1, 2]},
        },
    ),
    "qwen3_5": (
        "Qwen3_5ForConditionalGeneration",
        {"model_type": "qwen3_5", "text_config": text("qwen3_5_text", **DELTANET), "vision_config": QWEN_TOWER},
    ),
    "qwen2_5_vl": (
        "Qwen2_5_VLForConditionalGeneration",
        {
            "model_type": "qwen2_5_vl",
            "text_config": text("qwen2_5_vl_text"),
            "vision_config": {**QWEN_TOWER, "fullatt_block_indexes": [3]},
        },
    ),
    "gemma3": (
        "Gemma3ForConditionalGeneration",
        {
            "model_type": "gemma3",
            "mm_tokens_per_image": 49,
            "text_config": text("gemma3_text"),
            "vision_config": {**TOWER, "vision_use_head": False},
        },
    ),
    "gemma4": (
        "Gemma4ForConditionalGeneration",
        {"model_type": "gemma4", "text_config": GEMMA4, "vision_config": {**TOWER, "num_key_value_heads": 4}},
    ),
    "llama4": (
        "Llama4ForConditionalGeneration",
        {
            "model_type": "llama4",
            "text_config": LLAMA4,
            "vision_config": {**TOWER, "intermediate_size": 1024, "vision_output_dim": 4096},
        },
    ),
}


def build(name, config, **options):
    if "_class_name" in config:
        import diffusers

        return getattr(diffusers, name).from_config(config)
    import transformers

    kind = getattr(transformers, name)
    return kind._from_config(kind.config_class.from_dict(copy.deepcopy(config)), **options)
