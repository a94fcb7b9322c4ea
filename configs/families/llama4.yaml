families:
  # Three layers attend within chunks, and the fourth to everything, without rotary positions.
  - name: llama4_text
    base: .text
    fields:
      num_key_value_heads: 8
      head_dim: 128
      attention_bias: false
      attention_chunk_size: 8192
      no_rope_layers: []
      no_rope_layer_interval: 4
      layer_types: []
      intermediate_size: 8192
      intermediate_size_mlp: 16384
      num_local_experts: 16
      num_experts_per_tok: 1
      interleave_moe_layer_step: 1
      moe_layers: [each]
    values:
      lists_experts: "!(moe_layers ends with 'each')"
      other_layers: {count_layers: "layer_types && layer_types[i] != 'full_attention' && layer_types[i] != 'chunked_attention'"}
    unmodelled: {layer_types: other_layers}
    model:
      kind: layer_stack
      runs_all_experts: true
      layer_types:
        - name: chunked
          attention: &chunked
            heads: num_attention_heads
            kv_heads: kv_heads
            head_dim: head_dim or null
            qkv_bias: attention_bias
            projection_bias: attention_bias
            chunk: attention_chunk_size
          mlp: &mlp {ffn: intermediate_size_mlp, gated: true}
        - name: full
          attention: &full
            heads: num_attention_heads
            kv_heads: kv_heads
            head_dim: head_dim or null
            qkv_bias: attention_bias
            projection_bias: attention_bias
            rotary: false
          mlp: *mlp
        - name: chunked_moe
          if: num_local_experts
          attention: *chunked
          experts: &experts
            count: num_local_experts
            per_token: num_experts_per_tok
            ffn: intermediate_size
            shared_ffn: intermediate_size
            gated: true
        - {name: full_moe, if: num_local_experts, attention: *full, experts: *experts}
      pattern:
        each_layer: >-
          (layer_types ? layer_types[i] == 'chunked_attention' : no_rope_layers ? no_rope_layers[i] : (i + 1) % no_rope_layer_interval)
          ? ((lists_experts ? i in moe_layers : (i + 1) % interleave_moe_layer_step == 0) ? 'chunked_moe' : 'chunked')
          : ((lists_experts ? i in moe_layers : (i + 1) % interleave_moe_layer_step == 0) ? 'full_moe' : 'full')

  - name: llama4
    text_family: llama4_text
    fields:
      vision_config: {}
      vision_config.num_hidden_layers: 34
      vision_config.hidden_size: 768
      vision_config.intermediate_size: 5632
      vision_config.num_attention_heads: 16
      vision_config.image_size: 448
      vision_config.patch_size: 14
      vision_config.num_channels: 3
      vision_config.pixel_shuffle_ratio: 0.5
      vision_config.projector_input_dim: 4096
      vision_config.vision_output_dim: 7680
    model:
      vision:
        if: vision_config
        layers: vision_config.num_hidden_layers
        hidden: vision_config.hidden_size
        norm: layernorm
        learned_positions: true
        patches: {image: vision_config.image_size, patch: vision_config.patch_size, channels: vision_config.num_channels,
          class_token: true, bias: false}
        embedding_parameters: 2 * vision_config.hidden_size   # a norm
        layer_types:
          - name: full
            attention: {heads: vision_config.num_attention_heads, causal: false, qkv_bias: true, projection_bias: true}
            mlp: {ffn: vision_config.intermediate_size, bias: true}
        merge: rint(1 / vision_config.pixel_shuffle_ratio)
        projector: [vision_config.intermediate_size, vision_config.projector_input_dim, vision_config.vision_output_dim]
