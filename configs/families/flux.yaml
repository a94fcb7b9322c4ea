# From Diffusers 0.35. A token is 2 x 2 latents, each of 8 x 8 pixels.
families:
  - name: FluxTransformer2DModel
    base: .any
    fields:
      num_layers: 19
      num_single_layers: 38
      num_attention_heads: 24
      attention_head_dim: 128
      in_channels: 64
      out_channels: 0
      patch_size: 1
      joint_attention_dim: 4096
      pooled_projection_dim: 768
      guidance_embeds: false
    values:
      width: num_attention_heads * attention_head_dim
      depth: num_layers + num_single_layers
      # Two linear layers each for the timestep, the guidance and the pooled prompt.
      embedder: width * (width + 2)
    unmodelled:
      out_channels: out_channels > in_channels
      patch_size: patch_size != 1
    model:
      kind: layer_stack
      layers: depth
      hidden: width
      norm: layernorm
      norm_vectors: 0
      latents: {channels: out_channels or in_channels, patch: 16, text_width: joint_attention_dim, joint: true}
      layer_types:
        - name: double
          streams: 2
          adaptive_norm: {vectors: 6}
          attention: {heads: num_attention_heads, causal: false, qkv_bias: true, projection_bias: true, qk_norm: shared}
          mlp: &mlp {ffn: 4 * width, bias: true}
        - name: single
          norms: 1
          adaptive_norm: {vectors: 3}
          attention: {heads: num_attention_heads, causal: false, qkv_bias: true, qk_norm: shared}
          mlp: *mlp
      pattern: {each_layer: "i < num_layers ? 'double' : 'single'", of: depth}
      embedding_parameters: >-
        (1 + guidance_embeds) * (256 * width + embedder) + pooled_projection_dim * width + embedder
        + (in_channels - (out_channels or in_channels)) * width
      output_parameters: 2 * width * (width + 1)
