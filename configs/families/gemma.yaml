families:
  - name: gemma
    base: .like_llama
    fields: {tie_word_embeddings: true, num_key_value_heads: 16, head_dim: 256, num_attention_heads: 16, vocab_size: 256000}
    model: {activation: gelu, scaled_embeddings: true, zero_centered_norms: true, fp32_norm_weights: true}

  - name: gemma2
    base: gemma
    fields: {num_key_value_heads: 4, num_attention_heads: 8, sliding_window: 4096, sliding_window_pattern: 2}
    synonyms: {sliding_window_pattern: [_sliding_window_pattern]}
    values: {window: sliding_window, every: sliding_window_pattern}
    model: {norms_per_layer: 4, softcapped_logits: true}

  - name: gemma3_text
    base: gemma2
    fields: {vocab_size: 262208, sliding_window_pattern: 6}
    values: {is_usual_rope: true}   # its own code stretches the positions of its full layers
    model: {qk_norm: shared, softcapped_logits: final_logit_softcapping > 0}

  # Its tower is SigLIP, whose patches are pooled.
  - name: gemma3
    text_family: gemma3_text
    fields:
      mm_tokens_per_image: 256
      vision_config: {}
      vision_config.num_hidden_layers: 12
      vision_config.hidden_size: 768
      vision_config.intermediate_size: 3072
      vision_config.num_attention_heads: 12
      vision_config.image_size: 224
      vision_config.patch_size: 16
      vision_config.num_channels: 3
    model:
      vision:
        if: vision_config
        layers: vision_config.num_hidden_layers
        hidden: vision_config.hidden_size
        norm: layernorm
        learned_positions: true
        patches: {image: vision_config.image_size, patch: vision_config.patch_size, channels: vision_config.num_channels}
        layer_types:
          - name: full
            attention: {heads: vision_config.num_attention_heads, causal: false, rotary: false, qkv_bias: true, projection_bias: true}
            mlp: {ffn: vision_config.intermediate_size, bias: true}
        merge: max(1, floor(vision_config.image_size / vision_config.patch_size / sqrt(mm_tokens_per_image)))
        projector: [vision_config.hidden_size]
        output_parameters: vision_config.hidden_size
