families:
  - name: minimax_m2
    base: mixtral
    fields: {head_dim: 128, rotary_dim: 0, shared_intermediate_size: 0, mtp_transformer_layers: 0}
    unmodelled: {shared_intermediate_size: shared_intermediate_size}
    model:
      qk_norm: per_head
      rotary_fraction: "rotary_dim ? min(1, rotary_dim / head_dim) : partial_rotary_factor"
      router: {score: sigmoid, expert_bias: true, aux_loss: router_aux_loss_coef or null}
