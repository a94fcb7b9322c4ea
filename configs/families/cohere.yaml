families:
  - name: cohere
    base: .like_llama
    fields: {tie_word_embeddings: true, use_qk_norm: false}
    model:
      norm: layernorm
      norm_vectors: 1
      norms_per_layer: 1
      qk_norm: "use_qk_norm ? 'per_head' : 'none'"
      parallel_residual: true
      other_operations: "'its scaled logits'"

  - name: cohere2
    base: cohere
    fields: {sliding_window: 4096, sliding_window_pattern: 4}
    synonyms: {sliding_window_pattern: [_sliding_window_pattern]}
    values: {window: sliding_window, every: sliding_window_pattern}
