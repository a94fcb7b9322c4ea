families:
  - name: .like_deepseek
    base: .like_llama
    fields:
      num_local_experts: 0
      num_experts_per_tok: 0
      moe_intermediate_size: 0
      n_shared_experts: 0
      first_k_dense_replace: 0
      moe_layer_freq: 1
      scoring_func: sigmoid
      topk_method: noaux_tc
      norm_topk_prob: true
      routed_scaling_factor: 1.0
      n_group: 1
      topk_group: 1
      aux_loss_alpha: 0.0
      seq_aux: true
    values: {routes: num_local_experts > 0}
    unmodelled: {moe_layer_freq: routes && moe_layer_freq > 1}
    model:
      experts: num_local_experts
      experts_per_token: routes * num_experts_per_tok
      expert_ffn: routes * moe_intermediate_size
      shared_expert_ffn: routes * n_shared_experts * (moe_intermediate_size or ffn)
      dense_layers: routes * min(first_k_dense_replace, num_hidden_layers)
      router:
        if: routes
        score: scoring_func
        normalized: norm_topk_prob
        scale: routed_scaling_factor
        groups: "topk_method == 'greedy' ? 1 : n_group or 1"
        groups_per_token: "topk_method == 'greedy' ? 1 : topk_group or 1"
        # Beside the bias, DeepSeek-V3's report has a coefficient of 0.0001.
        aux_loss: "aux_loss_alpha or (topk_method == 'noaux_tc' ? 0.0001 : 0.001)"
        sequence_aux_loss: seq_aux
        expert_bias: topk_method == 'noaux_tc'

  - name: deepseek_v3
    aliases: [kimi_k2]
    base: .like_deepseek
    fields:
      head_dim: 128
      routed_scaling_factor: 2.5
      n_group: 8
      topk_group: 4
      q_lora_rank: 1536
      kv_lora_rank: required
      qk_rope_head_dim: required
      qk_nope_head_dim: required
      v_head_dim: required
      qk_head_dim: 0
    model:
      mla: {q_rank: q_lora_rank, kv_rank: kv_lora_rank, rope_dim: qk_rope_head_dim, nope_dim: qk_nope_head_dim, v_dim: v_head_dim}

  - name: deepseek_v2
    base: deepseek_v3
    fields: {scoring_func: softmax, topk_method: greedy, norm_topk_prob: false, routed_scaling_factor: 1.0}

  # With DeepSeek Sparse Attention.
  - name: deepseek_v32
    base: .text
    fields:
      attention_bias: false
      moe_layer_freq: 1
      q_lora_rank: required
      kv_lora_rank: required
      qk_rope_head_dim: required
      qk_nope_head_dim: required
      v_head_dim: required
      qk_head_dim: 0
      index_topk: 2048
      index_n_heads: 64
      index_head_dim: 128
      intermediate_size: required
      num_local_experts: required
      num_experts_per_tok: required
      moe_intermediate_size: required
      n_shared_experts: 1
      first_k_dense_replace: 3
      mlp_layer_types: []
      layer_types: []
    values:
      other_layers: {count_layers: "layer_types && layer_types[i] != 'deepseek_sparse_attention'"}
    unmodelled: {layer_types: other_layers, moe_layer_freq: moe_layer_freq > 1}
    model:
      kind: layer_stack
      layer_types:
        - name: dense
          attention: &attention
            heads: num_attention_heads
            qkv_bias: attention_bias
            projection_bias: attention_bias
            mla: {q_rank: q_lora_rank, kv_rank: kv_lora_rank, rope_dim: qk_rope_head_dim, nope_dim: qk_nope_head_dim, v_dim: v_head_dim}
            sparse: {top_k: index_topk, heads: index_n_heads, head_dim: index_head_dim}
          mlp: {ffn: intermediate_size, gated: true}
        - name: moe
          attention: *attention
          experts:
            count: num_local_experts
            per_token: num_experts_per_tok
            ffn: moe_intermediate_size
            shared_ffn: n_shared_experts * moe_intermediate_size
            gated: true
      pattern: {each_layer: "(mlp_layer_types ? mlp_layer_types[i] == 'dense' : i < first_k_dense_replace) ? 'dense' : 'moe'"}
