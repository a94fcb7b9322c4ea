families:
  - name: vit
    base: .any
    fields:
      num_hidden_layers: required
      hidden_size: required
      num_attention_heads: required
      intermediate_size: required
      image_size: 224
      patch_size: 16
      num_channels: 3
      qkv_bias: true
      hidden_dropout_prob: 0.0
      pooler_output_size: 0
    unmodelled: {architectures: architectures ends with 'ForMaskedImageModeling'}
    model:
      kind: vision_transformer
      layers: num_hidden_layers
      hidden: hidden_size
      heads: num_attention_heads
      ffn: intermediate_size
      image: image_size
      patch: patch_size
      channels: num_channels
      qkv_bias: qkv_bias
      dropout: hidden_dropout_prob > 0
      classes: classifies * labels
      extra_parameters: "classifies ? 0 : (hidden_size + 1) * (pooler_output_size or hidden_size)"
