# Three gated DeltaNet layers to one of gated attention.
families:
  - name: qwen3_next
    base: .text
    fields:
      num_key_value_heads: 2
      head_dim: 256
      attention_bias: false
      attn_output_gate: true
      layer_types: []
      full_attention_interval: 4
      linear_num_key_heads: 16
      linear_num_value_heads: 32
      linear_key_head_dim: 128
      linear_value_head_dim: 128
      linear_conv_kernel_dim: 4
      intermediate_size: 5632
      num_local_experts: 512
      num_experts_per_tok: 10
      moe_intermediate_size: 512
      shared_expert_intermediate_size: 512
      decoder_sparse_step: 1
      mlp_only_layers: []
    values:
      fused: true
      routes: num_local_experts > 0
      other_layers: {count_layers: "layer_types && layer_types[i] != 'full_attention' && layer_types[i] != 'linear_attention'"}
    unmodelled: {layer_types: other_layers, attn_output_gate: "!attn_output_gate"}
    model:
      kind: layer_stack
      fp32_norm_weights: true
      layer_types:
        - name: linear
          gated_deltanet: &linear
            key_heads: linear_num_key_heads
            value_heads: linear_num_value_heads
            key_dim: linear_key_head_dim
            value_dim: linear_value_head_dim
            conv_kernel: linear_conv_kernel_dim
            fused_projections: fused
          mlp: &mlp {ffn: intermediate_size, gated: true}
        - name: full
          attention: &full
            heads: num_attention_heads
            kv_heads: kv_heads
            head_dim: head_dim or null
            qkv_bias: attention_bias
            projection_bias: attention_bias
            qk_norm: shared
            output_gate: true
          mlp: *mlp
        - name: linear_moe
          if: routes
          gated_deltanet: *linear
          experts: &experts
            count: num_local_experts
            per_token: num_experts_per_tok
            ffn: moe_intermediate_size
            shared_ffn: shared_expert_intermediate_size
            gated: true
          extra_parameters: hidden_size   # the shared expert's gate
        - {name: full_moe, if: routes, attention: *full, experts: *experts, extra_parameters: hidden_size}
      pattern:
        each_layer: >-
          (layer_types ? layer_types[i] == 'full_attention' : (i + 1) % full_attention_interval == 0)
          ? (!routes or i in mlp_only_layers or (i + 1) % decoder_sparse_step ? 'full' : 'full_moe')
          : (!routes or i in mlp_only_layers or (i + 1) % decoder_sparse_step ? 'linear' : 'linear_moe')

  - name: qwen3_5_moe_text
    base: qwen3_next
    fields: {num_local_experts: 256, num_experts_per_tok: 8, mamba_ssm_dtype: ""}
    values: {fused: false, decoder_sparse_step: 1}
    unmodelled: {mlp_only_layers: {count_layers: i in mlp_only_layers}}

  - name: qwen3_5_text
    base: qwen3_5_moe_text
    fields: {num_key_value_heads: 4, intermediate_size: 12288, num_local_experts: 0}
    unmodelled: {num_local_experts: num_local_experts}

  - {name: qwen3_5, base: qwen3_vl, text_family: qwen3_5_text, values: {vision_config.deepstack_visual_indexes: 0}}
  - {name: qwen3_5_moe, base: qwen3_5, text_family: qwen3_5_moe_text}
