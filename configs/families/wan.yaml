# Wan 2.1, from Diffusers 0.35. A token is 2 x 2 latents, each of 8 x 8 pixels and 4 frames.
families:
  - name: WanTransformer3DModel
    base: .any
    fields:
      num_layers: 40
      num_attention_heads: 40
      attention_head_dim: 128
      ffn_dim: 13824
      in_channels: 16
      out_channels: 16
      text_dim: 4096
      freq_dim: 256
      cross_attn_norm: true
      patch_size: [1, 2, 2]
      image_dim: 0
      added_kv_proj_dim: 0
    values:
      width: num_attention_heads * attention_head_dim
      other_patches: {count_layers: "patch_size[i] != (i == 0 ? 1 : '2')", of: 3}
    unmodelled:
      patch_size: other_patches
      in_channels: in_channels < out_channels
      image_dim: image_dim
      added_kv_proj_dim: added_kv_proj_dim
    model:
      kind: layer_stack
      layers: num_layers
      hidden: width
      norm: layernorm
      norm_vectors: 0
      latents: {channels: 4 * out_channels, patch: 16, frames: 4, text_width: text_dim}
      layer_types:
        - name: block
          norms: 3
          adaptive_norm: {vectors: 6, shared: true}
          attention: {heads: num_attention_heads, causal: false, qkv_bias: true, projection_bias: true, qk_norm: per_head}
          cross_attention: {heads: num_attention_heads, bias: true, qk_norm: per_head}
          mlp: {ffn: ffn_dim, bias: true}
          extra_parameters: 2 * width * cross_attn_norm
      # The timestep's two linear layers, its projection, and the prompt's second linear layer.
      embedding_parameters: (freq_dim + 1) * width + 8 * width * (width + 1) + 4 * (in_channels - out_channels) * width
      output_parameters: 2 * width
