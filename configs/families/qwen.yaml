families:
  - name: qwen2
    base: .like_llama
    fields: {qkv_bias: true, use_sliding_window: false, sliding_window: 4096, max_window_layers: 28}
    values:
      window: "use_sliding_window ? sliding_window : 0"
      every: "max_window_layers ? floor(num_hidden_layers / min(max_window_layers, num_hidden_layers)) : 0"
      # Dense layers may stand anywhere; taking them to lead changes no count.
      dense_layers: {count_layers: "i in mlp_only_layers or (i + 1) % max(decoder_sparse_step, 1)"}
    model: {qkv_bias: qkv_bias, projection_bias: false}

  - name: qwen2_moe
    base: qwen2
    fields:
      num_local_experts: required
      num_experts_per_tok: required
      moe_intermediate_size: 0
      decoder_sparse_step: 1
      mlp_only_layers: []
      shared_expert_intermediate_size: 5632
      norm_topk_prob: false
      router_aux_loss_coef: 0.001
    model:
      experts: num_local_experts
      experts_per_token: num_experts_per_tok
      expert_ffn: moe_intermediate_size
      dense_layers: dense_layers
      router: {normalized: norm_topk_prob, aux_loss: router_aux_loss_coef or null}
      shared_expert_ffn: shared_expert_intermediate_size
      extra_parameters: {expert_layer: hidden_size}   # the shared expert's gate

  - name: qwen3
    base: qwen2
    fields: {head_dim: 128}
    model: {qkv_bias: attention_bias, projection_bias: attention_bias, qk_norm: shared}

  - name: qwen3_moe
    base: qwen2_moe
    fields: {num_key_value_heads: 4}
    model: {qkv_bias: attention_bias, projection_bias: attention_bias, qk_norm: shared, shared_expert_ffn: null, extra_parameters: null}
