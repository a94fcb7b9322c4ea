families:
  - name: t5
    base: .any
    fields:
      num_layers: required
      num_decoder_layers: 0
      d_model: required
      num_heads: required
      d_kv: 64
      d_ff: required
      vocab_size: required
      feed_forward_proj: relu
      is_gated_act: true
      tie_word_embeddings: true
      dropout_rate: 0.1
      relative_attention_num_buckets: 32
    model:
      kind: encoder_decoder
      encoder_layers: num_layers
      decoder_layers: num_decoder_layers or num_layers
      hidden: d_model
      heads: num_heads
      head_dim: d_kv
      ffn: d_ff
      gated_ffn: is_gated_act && feed_forward_proj starts with 'gated-'
      vocab: vocab_size
      tied_embeddings: tie_word_embeddings
      dropout: dropout_rate > 0
      position_buckets: relative_attention_num_buckets
      activation: "feed_forward_proj == 'relu' ? 'relu' : feed_forward_proj == 'gated-gelu' ? 'gelu_new' : null"
      lacks_sdpa: true   # FlashAttention takes no position bias
