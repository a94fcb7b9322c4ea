families:
  # The norm after the embeddings stands in for a final one. The head follows the class in
  # `architectures`; without one it is that of masked words.
  - name: bert
    aliases: [roberta, camembert, xlm-roberta]
    base: .like_gpt
    fields: {is_decoder: false, type_vocab_size: 2}
    values:
      causal: is_decoder
      output: hidden_size + 1
      dense: hidden_size * output
      words: dense + 2 * hidden_size + vocab_size
    model:
      causal: causal
      positions: learned
      max_positions: max_position_embeddings or 512
      extra_parameters:
        embedding: type_vocab_size * hidden_size
        output: >-
          architectures ends with 'ForPreTraining' ? words + dense + 2 * output
          : !architectures or architectures ends with 'LM' or architectures ends with 'LMHeadModel' ? words
          : architectures ends with 'ForSequenceClassification' ? dense + labels * output
          : architectures ends with 'ForTokenClassification' ? labels * output
          : architectures ends with 'ForQuestionAnswering' ? 2 * output
          : architectures ends with 'ForNextSentencePrediction' ? dense + 2 * output
          : architectures ends with 'ForMultipleChoice' ? dense + output : dense

  # The norm after the embeddings stands in for that of the first layer.
  - name: modernbert
    base: .text
    fields:
      tie_word_embeddings: true
      intermediate_size: required
      attention_bias: false
      mlp_bias: false
      norm_bias: false
      classifier_bias: false
      decoder_bias: true
      local_attention: 128
      global_attn_every_n_layers: 3
      layer_types: []
    values:
      causal: false
      other_layers: {count_layers: "layer_types && layer_types[i] != 'full_attention' && layer_types[i] != 'sliding_attention'"}
    unmodelled: {layer_types: other_layers}
    model:
      kind: layer_stack
      norm: layernorm
      norm_vectors: 1 + norm_bias
      fused_projections: true
      layer_types:
        - name: full
          attention: {heads: num_attention_heads, causal: false, qkv_bias: attention_bias, projection_bias: attention_bias}
          mlp: &mlp {ffn: intermediate_size, gated: true, bias: mlp_bias}
        - name: sliding
          attention: {heads: num_attention_heads, causal: false, qkv_bias: attention_bias, projection_bias: attention_bias, sliding_window: local_attention}
          mlp: *mlp
      pattern: {each_layer: "(layer_types ? layer_types[i] == 'full_attention' : i % global_attn_every_n_layers == 0) ? 'full' : 'sliding'"}
      classes: classifies * labels
      output_parameters: hidden_size * (hidden_size + classifier_bias + 1 + norm_bias) + !classifies * decoder_bias * vocab_size
