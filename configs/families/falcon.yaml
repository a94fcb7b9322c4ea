families:
  - name: falcon
    aliases: [RefinedWebModel]
    base: .like_gpt
    fields:
      bias: false
      alibi: false
      multi_query: true
      parallel_attn: true
      new_decoder_architecture: false
      num_kv_heads: 0
      num_ln_in_parallel_attn: 0
    synonyms: {num_kv_heads: [n_head_kv]}
    values:
      is_new: new_decoder_architecture
      kv_heads: "is_new ? num_kv_heads or num_attention_heads : multi_query ? 1 : num_attention_heads"
    model:
      bias: bias
      positions: "alibi ? 'alibi' : 'rotary'"
      norms_per_layer: "!parallel_attn or (num_ln_in_parallel_attn or 1 + is_new) == 2 ? 2 : 1"
      parallel_residual: parallel_attn or is_new
      fused_projections: true

  - {name: RefinedWeb, base: falcon, values: {is_new: true}}
