families:
  - {name: qwen2_5_vl_text, base: qwen2, fields: {num_key_value_heads: 8}}
  - {name: qwen3_vl_text, base: qwen3}
  - {name: qwen3_vl_moe_text, base: qwen3_moe, fields: {num_key_value_heads: 16}}

  - name: qwen3_vl
    text_family: qwen3_vl_text
    fields:
      vision_config: {}
      vision_config.depth: 27
      vision_config.hidden_size: 1152
      vision_config.intermediate_size: 4304
      vision_config.num_heads: 16
      vision_config.in_channels: 3
      vision_config.patch_size: 16
      vision_config.spatial_merge_size: 2
      vision_config.temporal_patch_size: 2
      vision_config.out_hidden_size: 3584
      vision_config.num_position_embeddings: 2304
      vision_config.deepstack_visual_indexes: [8, 16, 24]
    values:
      width: vision_config.hidden_size
      merged: width * vision_config.spatial_merge_size ^ 2
      biases: merged + vision_config.out_hidden_size
    model:
      vision:
        if: vision_config
        layers: vision_config.depth
        hidden: width
        norm: layernorm
        learned_positions: true
        max_positions: vision_config.num_position_embeddings
        patches:
          image: 1024
          fixed_size: false
          patch: vision_config.patch_size
          channels: vision_config.in_channels
          frames: vision_config.temporal_patch_size
        layer_types:
          - name: full
            attention: {heads: vision_config.num_heads, causal: false, qkv_bias: true, projection_bias: true}
            mlp: {ffn: vision_config.intermediate_size, bias: true}
        merge: vision_config.spatial_merge_size
        projector: [merged, merged]
        projectors: 1 + vision_config.deepstack_visual_indexes
        output_parameters: biases + vision_config.deepstack_visual_indexes * (biases + 2 * merged)

  - {name: qwen3_vl_moe, base: qwen3_vl, text_family: qwen3_vl_moe_text}

  - name: qwen2_5_vl
    base: qwen3_vl
    text_family: qwen2_5_vl_text
    fields:
      vision_config.depth: 32
      vision_config.hidden_size: 3584
      vision_config.intermediate_size: 3420
      vision_config.patch_size: 14
      vision_config.window_size: 112
      vision_config.fullatt_block_indexes: [7, 15, 23, 31]
      vision_config.deepstack_visual_indexes: []
    model:
      vision:
        norm: rmsnorm
        learned_positions: false
        max_positions: null
        patches: {image: 1008, bias: false}
        layer_types:
          - name: full
            attention: {heads: vision_config.num_heads, causal: false, qkv_bias: true, projection_bias: true}
            mlp: &mlp {ffn: vision_config.intermediate_size, gated: true, bias: true}
          - name: window
            attention:
              heads: vision_config.num_heads
              causal: false
              qkv_bias: true
              projection_bias: true
              chunk: floor(vision_config.window_size / vision_config.patch_size) ^ 2
            mlp: *mlp
        pattern: {each_layer: "i in vision_config.fullatt_block_indexes ? 'full' : 'window'", of: vision_config.depth}
