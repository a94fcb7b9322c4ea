families:
  # Each layer is one sublayer: M is Mamba-2, * attention, - an MLP, and E experts.
  - name: nemotron_h
    base: .text
    fields:
      num_hidden_layers: 0
      hybrid_override_pattern: []
      layers_block_type: []
      mtp_layers_block_type: []
      num_key_value_heads: 8
      head_dim: 128
      attention_head_dim: 0
      intermediate_size: 21504
      mlp_bias: false
      mamba_num_heads: 128
      mamba_head_dim: 64
      ssm_state_size: 128
      n_groups: 8
      conv_kernel: 4
      chunk_size: 128
      use_bias: false
      use_conv_bias: true
      num_local_experts: 8
      num_experts_per_tok: 2
      moe_intermediate_size: 7688
      moe_shared_expert_intermediate_size: 7688
      moe_latent_size: 0
      n_shared_experts: 1
      mamba_hidden_act: ""
      mamba_proj_bias: false
      mamba_ssm_cache_dtype: ""
      mamba_expand: 0
      time_step_rank: 0
    synonyms:
      layers_block_type: [layer_types]
      n_groups: [mamba_n_groups]
      conv_kernel: [mamba_d_conv]
      chunk_size: [mamba_chunk_size]
      use_conv_bias: [mamba_conv_bias]
    values:
      depth: layers_block_type or hybrid_override_pattern
    unmodelled: {moe_latent_size: moe_latent_size}
    notes:
      "the depth is that of the pattern of layers, as in Transformers, and not `num_hidden_layers`": num_hidden_layers && num_hidden_layers != depth
    model:
      kind: layer_stack
      layers: depth
      tied_embeddings: false
      layer_types:
        - name: mamba
          mamba2:
            heads: mamba_num_heads
            head_dim: mamba_head_dim
            state: ssm_state_size
            groups: n_groups
            conv_kernel: conv_kernel
            chunk: chunk_size
            bias: use_bias
            conv_bias: use_conv_bias
          norms: 1
        - {name: attention, attention: {heads: num_attention_heads, kv_heads: kv_heads, head_dim: head_dim or null, rotary: false}, norms: 1}
        - {name: mlp, mlp: {ffn: intermediate_size, bias: mlp_bias}, norms: 1}
        - name: moe
          experts: {count: num_local_experts, per_token: num_experts_per_tok, ffn: moe_intermediate_size, shared_ffn: moe_shared_expert_intermediate_size}
          norms: 1
          extra_parameters: mlp_bias * (moe_shared_expert_intermediate_size + hidden_size)
      pattern:
        of: depth
        each_layer: >-
          layers_block_type
          ? (layers_block_type[i] == 'linear_attention' ? 'mamba' : layers_block_type[i] == 'full_attention' ? 'attention' : layers_block_type[i])
          : hybrid_override_pattern[i] == 'M' ? 'mamba'
          : hybrid_override_pattern[i] == '*' ? 'attention'
          : hybrid_override_pattern[i] == '-' ? 'mlp'
          : hybrid_override_pattern[i] == 'E' ? 'moe' : hybrid_override_pattern[i]
