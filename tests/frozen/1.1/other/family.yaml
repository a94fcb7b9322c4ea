families:
  - name: my_llama                  # its `model_type`
    base: llama
    fields: {ffn_multiple: 4, window: 0}
    synonyms: {num_hidden_layers: [depth]}
    model:
      ffn: ffn_multiple * hidden_size
      qk_norm: shared
      sliding_window: window
    values:
      half: max(1, floor(num_hidden_layers / 2))
