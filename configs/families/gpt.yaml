families:
  - name: gpt2
    base: .like_gpt
    fields: {n_positions: 1024, hidden_act: gelu_new}
    synonyms: {n_positions: [max_position_embeddings]}
    model: {positions: learned, max_positions: n_positions, fused_projections: true}

  - name: gpt_bigcode
    base: gpt2
    fields: {multi_query: true, hidden_act: ""}
    values: {kv_heads: "multi_query ? 1 : num_attention_heads"}

  - name: gpt_neox
    base: .like_gpt
    fields: {tie_word_embeddings: false, attention_bias: true}
    model: {qkv_bias: attention_bias, projection_bias: attention_bias, fused_projections: true}

  # Attention and the MLP run side by side from one norm, and the output layer has a bias.
  - name: phi
    base: .like_gpt
    fields: {tie_word_embeddings: false, hidden_act: gelu_new, qk_layernorm: false, rotary_dim: 0}
    model: {norms_per_layer: 1, extra_parameters: {output: vocab_size}, qk_norm: "qk_layernorm ? 'shared' : 'none'"}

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
