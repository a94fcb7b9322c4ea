families:
  - name: llama
    base: .like_llama
    fields: {mlp_bias: false}
    model: {ffn_bias: mlp_bias}

  - {name: granite, base: llama, model: {other_operations: "'its multipliers'"}}

  - name: smollm3
    base: llama
    fields: {num_key_value_heads: 4, tie_word_embeddings: true, use_sliding_window: false, sliding_window: 0}
    values: {window: "use_sliding_window && layer_types ? sliding_window : 0"}
    model: {other_operations: "'its layers without rotary positions'"}
