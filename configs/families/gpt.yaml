families:
  - name: gpt2
    base: .like_gpt
    fields: {n_positions: 1024, hidden_act: gelu_new, scale_attn_weights: true, scale_attn_by_inverse_layer_idx: false}
    synonyms: {n_positions: [max_position_embeddings]}
    model:
      positions: learned
      max_positions: n_positions
      fused_projections: true
      other_operations: "!scale_attn_weights or scale_attn_by_inverse_layer_idx ? 'its scaling of attention' : null"

  - name: gpt_bigcode
    base: gpt2
    fields: {multi_query: true, hidden_act: ""}
    values: {kv_heads: "multi_query ? 1 : num_attention_heads"}

  - name: gpt_neox
    base: .like_gpt
    fields: {tie_word_embeddings: false, attention_bias: true, partial_rotary_factor: 0.25, rope_theta: 10000.0,
      use_parallel_residual: true}
    model: {qkv_bias: attention_bias, projection_bias: attention_bias, parallel_residual: use_parallel_residual,
      fused_projections: true}

  # Attention and the MLP run side by side from one norm, and the output layer has a bias.
  - name: phi
    base: .like_gpt
    fields: {tie_word_embeddings: false, hidden_act: gelu_new, qk_layernorm: false, rotary_dim: 0,
      partial_rotary_factor: 0.5}
    model:
      norms_per_layer: 1
      parallel_residual: true
      rotary_fraction: "rotary_dim ? min(1, rotary_dim * num_attention_heads / hidden_size) : partial_rotary_factor"
      extra_parameters: {output: vocab_size}
      qk_norm: "qk_layernorm ? 'shared' : 'none'"

  - {name: gptj, base: phi, model: {qkv_bias: false, projection_bias: false, qk_norm: null, lacks_sdpa: true}}

  - name: opt
    base: .like_gpt
    fields:
      hidden_act: relu
      enable_bias: true
      layer_norm_elementwise_affine: true
      do_layer_norm_before: true
      _remove_final_layer_norm: false
      word_embed_proj_dim: 0
    model:
      bias: enable_bias
      norm_vectors: 2 * layer_norm_elementwise_affine
      positions: learned
      max_positions: (max_position_embeddings or 2048) + 2
      final_norm: do_layer_norm_before && !_remove_final_layer_norm
      other_operations: "do_layer_norm_before ? null : 'its norms after the residuals'"
      embedding_width: "word_embed_proj_dim == hidden_size ? 0 : word_embed_proj_dim"

  - name: bloom
    base: .like_gpt
    values: {ffn: 4 * hidden_size}
    model:
      positions: alibi
      extra_parameters: {embedding: 2 * hidden_size}   # a norm after the embedding
      fused_projections: true
      lacks_sdpa: true

  - name: starcoder2
    base: .like_gpt
    fields: {num_key_value_heads: 2, use_bias: true, sliding_window: 0}
    values: {window: sliding_window}
    model: {bias: use_bias}
