"""A tiny configuration of each family of decoders, and folders that hold one as a checkpoint."""

import json
import random

import tokenizers
import transformers

SIZES = {"num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4, "vocab_size": 64}
TOKENS = {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 0}
GROUPED = {"intermediate_size": 96, "num_key_value_heads": 2, "head_dim": 16}
ROUTED = {**GROUPED, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
DEEPSEEK = {**ROUTED, "n_routed_experts": 4, "n_group": 1, "topk_group": 1, "first_k_dense_replace": 1}
LATENT = {
    **DEEPSEEK,
    **{"num_key_value_heads": 4, "q_lora_rank": 32, "kv_lora_rank": 16},
    **{"head_dim": 8, "qk_rope_head_dim": 8, "qk_nope_head_dim": 8, "v_head_dim": 16},
}
SPARSE = {**LATENT, "index_n_heads": 2, "index_head_dim": 16, "index_topk": 8}
DELTANET = {
    **GROUPED,
    **{"layer_types": ["linear_attention", "full_attention"], "linear_key_head_dim": 16, "linear_value_head_dim": 16},
    **{"linear_num_key_heads": 2, "linear_num_value_heads": 4},
}
MIXED = {**GROUPED, "layer_types": ["sliding_attention", "full_attention"], "sliding_window": 8}
MROPE = {**GROUPED, "rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [4, 2, 2]}}
TEXT = {
    **dict.fromkeys(["bloom", "falcon", "gpt2", "gpt_bigcode"], {}),
    **dict.fromkeys(["cohere", "gemma", "granite", "llama", "ministral3", "mistral", "olmo", "olmo2"], GROUPED),
    **dict.fromkeys(["phi", "phi3", "qwen2", "qwen3", "smollm3", "starcoder2"], GROUPED),
    **dict.fromkeys(["cohere2", "gemma2", "gemma3_text", "olmo3"], MIXED),
    **dict.fromkeys(["deepseek_v2", "deepseek_v3"], LATENT),
    **dict.fromkeys(["deepseek_v32", "glm_moe_dsa"], SPARSE),
    **dict.fromkeys(["minimax_m2", "mixtral"], {**GROUPED, "num_local_experts": 4, "num_experts_per_tok": 2}),
    **dict.fromkeys(["qwen3_5_moe_text", "qwen3_next"], {**DELTANET, **ROUTED, "num_experts": 4}),
    **dict.fromkeys(["qwen2_moe", "qwen3_moe"], {**ROUTED, "num_experts": 4}),
    "dbrx": {
        "d_model": 64,
        "attn_config": {"kv_n_heads": 2, "rope_theta": 1e4, "clip_qkv": 8},
        "ffn_config": {"ffn_hidden_size": 64, "moe_num_experts": 4, "moe_top_k": 2},
    },
    "gemma4_text": {**MIXED, "global_head_dim": 32, "hidden_size_per_layer_input": 0},
    "glm4_moe": DEEPSEEK,
    "gpt_neox": {"intermediate_size": 96},
    "gpt_oss": {**MIXED, "num_local_experts": 4, "num_experts_per_tok": 2},
    "gptj": {"rotary_dim": 8},
    "llama4_text": {**GROUPED, "intermediate_size_mlp": 96, "num_local_experts": 2, "attention_chunk_size": 8},
    "mpt": {},
    "nemotron_h": {
        **GROUPED,
        **{"hybrid_override_pattern": "M*", "mamba_num_heads": 4, "mamba_head_dim": 16, "n_groups": 2},
        **{"ssm_state_size": 8, "chunk_size": 8},
    },
    "opt": {"ffn_dim": 96, "word_embed_proj_dim": 64},
    "qwen3_5_text": DELTANET,
}
QWEN_TOWER = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2, "out_hidden_size": 64}
TOWER = {"num_hidden_layers": 1, "hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
WITH_TOWER = {
    "gemma3": (TEXT["gemma3_text"], TOWER),
    "gemma4": (TEXT["gemma4_text"], {**TOWER, "num_key_value_heads": 2}),
    "llama4": (TEXT["llama4_text"], TOWER),
    "qwen2_5_vl": (MROPE, {**QWEN_TOWER, "fullatt_block_indexes": [0]}),
    "qwen3_5": (DELTANET, {**QWEN_TOWER}),
    "qwen3_5_moe": (TEXT["qwen3_5_moe_text"], QWEN_TOWER),
    "qwen3_vl": (MROPE, {**QWEN_TOWER, "deepstack_visual_indexes": [0]}),
    "qwen3_vl_moe": ({**ROUTED, **MROPE, "num_experts": 4}, {**QWEN_TOWER, "deepstack_visual_indexes": [0]}),
}
DECODERS = sorted([*TEXT, *WITH_TOWER])
T5 = {"num_layers": 2, "d_model": 64, "num_heads": 4, "d_kv": 16, "d_ff": 96, "decoder_start_token_id": 0}
WORDS = ["<eos>", *(f"w{index}" for index in range(63))]


def config_of(family):
    if family == "t5":
        return transformers.T5Config(**T5, vocab_size=64, dropout_rate=0.0)
    if family in TEXT:
        return transformers.AutoConfig.for_model(family, **{**SIZES, **TOKENS, **TEXT[family]})
    text, tower = WITH_TOWER[family]
    return transformers.AutoConfig.for_model(family, text_config={**SIZES, **TOKENS, **text}, vision_config=dict(tower))


def model_of(family):
    transformers.set_seed(0)
    kind = (
        transformers.AutoModelForSeq2SeqLM
        if family == "t5"
        else transformers.AutoModelForImageTextToText
        if family in WITH_TOWER
        else transformers.AutoModelForCausalLM
    )
    return kind.from_config(config_of(family))


def save_model(family, folder):
    core = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: index for index, word in enumerate(WORDS)}, "w0"))
    core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<eos>").save_pretrained(folder)
    model_of(family).save_pretrained(folder)


def save_data(path, row=lambda text: {"text": text}, lengths=range(4, 30), count=128):
    """Counting, which a tiny model can learn."""
    choose = random.Random(0).choice
    path.write_text("".join(json.dumps(row(" ".join(WORDS[1 : choose(lengths)]))) + "\n" for _ in range(count)))
