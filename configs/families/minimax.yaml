families:
  - name: minimax_m2
    base: mixtral
    fields: {head_dim: 128, rotary_dim: 0, shared_intermediate_size: 0, mtp_transformer_layers: 0}
    unmodelled: {shared_intermediate_size: shared_intermediate_size}
    model: {qk_norm: per_head}
