families:
  - name: mpt
    base: .like_gpt
    fields:
      no_bias: true
      expansion_ratio: 4.0
      learned_pos_emb: true
      max_seq_len: 2048
      attn_config.qk_ln: false
      attn_config.alibi: true
      attn_config.rope: false
    values:
      ffn: max(1, rint(expansion_ratio * hidden_size))
      learns: "!attn_config.alibi && !attn_config.rope && learned_pos_emb"
    model:
      bias: "!no_bias"
      norm_vectors: 2 - no_bias
      qk_norm: "attn_config.qk_ln ? 'per_head' : 'none'"
      positions: "attn_config.alibi ? 'alibi' : learns ? 'learned' : 'rotary'"
      max_positions: learns * max_seq_len
      fused_projections: true
      lacks_sdpa: true

  - name: dbrx
    base: .transformer
    fields:
      attn_config.kv_n_heads: required
      ffn_config.ffn_hidden_size: required
      ffn_config.moe_num_experts: required
      ffn_config.moe_top_k: required
    values: {kv_heads: attn_config.kv_n_heads, ffn: ffn_config.ffn_hidden_size}
    model:
      norm: layernorm
      norm_vectors: 1
      gated_ffn: true
      experts: ffn_config.moe_num_experts
      experts_per_token: ffn_config.moe_top_k
      other_operations: "'its clipping of queries, keys and values'"
      fused_projections: true
