families:
  - name: glm4_moe
    base: .like_deepseek
    fields: {num_key_value_heads: 8, use_qk_norm: false, num_local_experts: 128, num_experts_per_tok: 8, moe_intermediate_size: 1408,
      n_shared_experts: 1, first_k_dense_replace: 1, partial_rotary_factor: 0.5}
    model:
      head_dim: head_dim or floor(hidden_size / num_attention_heads)
      projection_bias: false
      qk_norm: "use_qk_norm ? 'shared' : 'none'"

  - name: glm_moe_dsa
    base: deepseek_v32
    fields: {index_n_heads: 32, indexer_types: [], index_topk_freq: 1}
    values:
      shared_indexers: {count_layers: "indexer_types && indexer_types[i] != 'full'"}
    unmodelled: {indexer_types: shared_indexers, index_topk_freq: index_topk_freq > 1}
