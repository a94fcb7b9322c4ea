families:
  - name: gpt_oss
    base: mixtral
    fields: {head_dim: 64, attention_bias: true, sliding_window: 128}
    values: {every: 2}
    model:
      qkv_bias: attention_bias
      projection_bias: attention_bias
      ffn_bias: true
      extra_parameters: {layer: num_attention_heads}   # attention sinks
      fp32_norm_weights: true
      lacks_sdpa: true
