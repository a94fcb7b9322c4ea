families:
  - {name: olmo, base: .like_llama, model: {norm: layernorm, norm_vectors: 0}}
  - {name: olmo2, base: .like_llama, model: {qk_norm: per_head, fp32_norm_weights: true,
      other_operations: "'its norms after attention and the MLP'"}}
  - {name: olmo3, base: olmo2, fields: {sliding_window: 4096}, values: {window: sliding_window, every: 4}}
