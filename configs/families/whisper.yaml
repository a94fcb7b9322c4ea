families:
  # Keys have no bias, so those of queries and values are counted apart.
  - name: whisper
    base: .any
    fields:
      d_model: required
      vocab_size: required
      encoder_layers: required
      encoder_attention_heads: required
      encoder_ffn_dim: required
      decoder_layers: required
      decoder_attention_heads: required
      decoder_ffn_dim: required
      num_hidden_layers: 0
      num_mel_bins: 80
      max_source_positions: 1500
      max_target_positions: 448
      tie_word_embeddings: true
      dropout: 0.0
    unmodelled: {architectures: classifies}
    model:
      kind: layer_stack
      layers: decoder_layers
      hidden: d_model
      vocab: vocab_size
      tied_embeddings: tie_word_embeddings
      norm: layernorm
      dropout: dropout > 0
      learned_positions: true
      max_positions: max_target_positions
      usual_seq_len: max_target_positions
      layer_types:
        - name: decoder
          attention: {heads: decoder_attention_heads, rotary: false, projection_bias: true}
          cross_attention: {heads: decoder_attention_heads}
          mlp: {ffn: decoder_ffn_dim, bias: true}
          norms: 3
          extra_parameters: 5 * d_model
      encoder:
        layers: encoder_layers
        hidden: d_model
        norm: layernorm
        dropout: dropout > 0
        learned_positions: true
        audio: {mel_bins: num_mel_bins, frames: 2 * max_source_positions}
        layer_types:
          - name: encoder
            attention: {heads: encoder_attention_heads, causal: false, rotary: false, projection_bias: true}
            mlp: {ffn: encoder_ffn_dim, bias: true}
            extra_parameters: 2 * d_model
