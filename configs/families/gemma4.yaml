families:
  # Its full layers have wider heads, and its dense MLP runs beside the experts like a shared one.
  - name: gemma4_text
    base: .text
    fields:
      tie_word_embeddings: true
      num_key_value_heads: 4
      head_dim: 256
      global_head_dim: 512
      num_global_key_value_heads: 0
      attention_k_eq_v: false
      attention_bias: false
      intermediate_size: required
      sliding_window: 512
      layer_types: []
      use_bidirectional_attention: ""
      enable_moe_block: false
      num_local_experts: 0
      top_k_experts: 0
      moe_intermediate_size: 0
      hidden_size_per_layer_input: 256
      vocab_size_per_layer_input: 0
      num_kv_shared_layers: 0
      per_layer_config: {}
      per_layer_config.05: {}
      per_layer_config.05.head_dim: 0
      per_layer_config.05.num_key_value_heads: 0
    synonyms:
      per_layer_config.05: [per_layer_config.5]
      per_layer_config.05.head_dim: [per_layer_config.5.head_dim]
      per_layer_config.05.num_key_value_heads: [per_layer_config.5.num_key_value_heads]
    values:
      other_layers: {count_layers: "layer_types && layer_types[i] != 'full_attention' && layer_types[i] != 'sliding_attention'"}
      full_layers: {count_layers: "i + 1 == num_hidden_layers or (layer_types ? layer_types[i] == 'full_attention' : (i + 1) % 6 == 0)"}
      # Transformers 5 saves the full layers' sizes for each of them, and the sixth layer is one.
      full_dim: per_layer_config.05.head_dim or global_head_dim
      full_kv_heads: per_layer_config.05.num_key_value_heads or attention_k_eq_v * num_global_key_value_heads or kv_heads
    unmodelled:
      layer_types: other_layers
      hidden_size_per_layer_input: hidden_size_per_layer_input
      num_kv_shared_layers: num_kv_shared_layers
      use_bidirectional_attention: use_bidirectional_attention == 'all'
      per_layer_config: per_layer_config && (per_layer_config != full_layers or per_layer_config.05 != 1 + (per_layer_config.05.num_key_value_heads > 0))
    model:
      kind: layer_stack
      fp32_norm_weights: true
      layer_types:
        - name: sliding
          attention:
            heads: num_attention_heads
            kv_heads: kv_heads
            head_dim: head_dim
            qkv_bias: attention_bias
            projection_bias: attention_bias
            qk_norm: shared
            sliding_window: sliding_window
          mlp: &mlp {if: "!enable_moe_block", ffn: intermediate_size, gated: true}
          experts: &experts
            if: enable_moe_block
            count: num_local_experts
            per_token: top_k_experts
            ffn: moe_intermediate_size
            shared_ffn: intermediate_size
            gated: true
          norms: &norms "enable_moe_block ? 7 : 4"
          extra_parameters: &scales enable_moe_block * (hidden_size + num_local_experts)
        - name: full
          attention:
            heads: num_attention_heads
            kv_heads: full_kv_heads
            head_dim: full_dim
            qkv_bias: attention_bias
            projection_bias: attention_bias
            qk_norm: shared
            keys_as_values: attention_k_eq_v
          mlp: *mlp
          experts: *experts
          norms: *norms
          extra_parameters: *scales
      pattern:
        each_layer: "i + 1 == num_hidden_layers or (layer_types ? layer_types[i] == 'full_attention' : (i + 1) % 6 == 0) ? 'full' : 'sliding'"

  - name: gemma4
    text_family: gemma4_text
    fields:
      audio_config: {}
      vision_soft_tokens_per_image: 280
      vision_config: {}
      vision_config.num_hidden_layers: 16
      vision_config.hidden_size: 768
      vision_config.intermediate_size: 3072
      vision_config.num_attention_heads: 12
      vision_config.num_key_value_heads: 12
      vision_config.head_dim: 64
      vision_config.patch_size: 16
      vision_config.pooling_kernel_size: 3
      vision_config.position_embedding_size: 10240
    notes: {the audio tower is not counted: audio_config}
    model:
      vision:
        if: vision_config
        layers: vision_config.num_hidden_layers
        hidden: vision_config.hidden_size
        final_norm: false
        learned_positions: true
        max_positions: 2 * vision_config.position_embedding_size
        patches:
          image: floor(sqrt(vision_soft_tokens_per_image)) * vision_config.pooling_kernel_size * vision_config.patch_size
          patch: vision_config.patch_size
          bias: false
        layer_types:
          - name: full
            attention:
              heads: vision_config.num_attention_heads
              kv_heads: vision_config.num_key_value_heads
              head_dim: vision_config.head_dim
              causal: false
              qk_norm: shared
            mlp: {ffn: vision_config.intermediate_size, gated: true}
            norms: 4
        merge: vision_config.pooling_kernel_size
        projector: [vision_config.hidden_size]
