families:
  - name: mistral
    base: .like_llama
    fields: {num_key_value_heads: 8, sliding_window: 4096}
    values: {window: sliding_window}
    model: {qkv_bias: false, projection_bias: false}

  - name: ministral3
    base: mistral
    fields: {sliding_window: 0, head_dim: 128}
    model: {other_operations: "'its scaling of queries by position'"}

  - name: mixtral
    base: mistral
    fields: {sliding_window: 0, num_local_experts: required, num_experts_per_tok: required, router_aux_loss_coef: 0.001}
    model: {experts: num_local_experts, experts_per_token: num_experts_per_tok, router: {aux_loss: router_aux_loss_coef or null}}

  - name: phi3
    base: mistral
    fields: {num_key_value_heads: 0, sliding_window: 0}
    model: {fused_projections: true}
