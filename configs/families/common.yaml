# What families share. docs/models.md explains the form. The defaults are those of the classes of
# Transformers 5.17. A name that starts with a dot only serves as a base.
families:
  - name: .any
    nullable: [sliding_window, q_lora_rank, num_key_value_heads, attention_chunk_size, hidden_size_per_layer_input]
    fields:
      quantization_config: {}
      architectures: []
      id2label: {}
      num_labels: 2
      num_nextn_predict_layers: 0
      mtp_num_hidden_layers: 0
      num_mtp_modules: 0
    values:
      labels: id2label or num_labels
      classifies: architectures ends with 'Classification'
    notes:
      "the checkpoint's quantization is ignored: it describes storage, not training": quantization_config
      the extra multi-token prediction layer is ignored: num_nextn_predict_layers or mtp_num_hidden_layers or num_mtp_modules

  # The sizes of any language model.
  - name: .text
    base: .any
    fields:
      num_hidden_layers: required
      hidden_size: required
      num_attention_heads: required
      vocab_size: required
      num_key_value_heads: 0
      head_dim: 0
      tie_word_embeddings: false
      resid_pdrop: 0.0
      hidden_act: ""
      final_logit_softcapping: 0.0
      max_position_embeddings: 0
      rope_theta: 0.0
      rope_type: ""
      rope_factor: 0.0
      rope_length: 0
      rope_mscale: 1.0
      rope_mscale_all_dim: 0.0
      partial_rotary_factor: 1.0
      norm_epsilon: 0.0
      position_embedding_type: ""
      add_cross_attention: false
    synonyms:
      num_hidden_layers: [n_layer, n_layers]
      hidden_size: [n_embd, n_embed, d_model]
      num_attention_heads: [n_head, n_heads]
      intermediate_size: [n_inner, ffn_dim, ffn_hidden_size]
      resid_pdrop: [hidden_dropout_prob, hidden_dropout, residual_dropout, dropout]
      hidden_act: [activation_function, activation]
      rope_theta: [rope_parameters.rope_theta, rotary_emb_base, attn_config.rope_theta]
      rope_type: [rope_parameters.rope_type, rope_scaling.rope_type, rope_scaling.type]
      rope_factor: [rope_parameters.factor, rope_scaling.factor]
      rope_length: [rope_parameters.original_max_position_embeddings, rope_scaling.original_max_position_embeddings]
      rope_mscale: [rope_parameters.mscale, rope_scaling.mscale]
      rope_mscale_all_dim: [rope_parameters.mscale_all_dim, rope_scaling.mscale_all_dim]
      partial_rotary_factor: [rope_parameters.partial_rotary_factor, rotary_pct]
      norm_epsilon: [rms_norm_eps, layer_norm_eps, layer_norm_epsilon]
      num_local_experts: [num_experts, n_routed_experts]
      num_experts_per_tok: [experts_per_token]
    unmodelled:
      position_embedding_type: position_embedding_type == 'relative_key' or position_embedding_type == 'relative_key_query'
      add_cross_attention: add_cross_attention
    values:
      causal: true
      kv_heads: num_key_value_heads or num_attention_heads
      is_gelu_new: hidden_act == 'gelu_new' or hidden_act == 'gelu_fast'
      is_silu: hidden_act == 'silu' or hidden_act == 'swish'
      is_relu: hidden_act == 'relu' or hidden_act == 'relu2'
      is_usual_rope: "!rope_type or rope_type == 'default' or rope_type == 'mrope' or rope_type == 'llama3' or rope_type == 'yarn'"
      other_rope: "is_usual_rope ? null : 'its scaling of rotary positions'"
    model:
      layers: num_hidden_layers
      hidden: hidden_size
      vocab: vocab_size
      tied_embeddings: tie_word_embeddings
      dropout: resid_pdrop > 0
      head: "classifies ? 'classification' : null"
      usual_seq_len: "max_position_embeddings && max_position_embeddings < 4096 ? power_of_two(max_position_embeddings) : null"
      rope_theta: rope_theta or null
      rope_scaling: "rope_type == 'llama3' ? rope_factor or null : null"
      yarn:
        if: rope_type == 'yarn' && rope_factor > 1
        factor: rope_factor
        original_seq_len: rope_length or max_position_embeddings or null
        mscale: rope_mscale
        mscale_all_dim: rope_mscale_all_dim
      rotary_fraction: partial_rotary_factor
      norm_epsilon: norm_epsilon or null
      activation: >-
        !hidden_act ? null : is_relu ? hidden_act : is_gelu_new ? 'gelu_new' : is_silu ? 'silu'
        : hidden_act starts with 'gelu' ? 'gelu' : 'other'
      other_operations: other_rope
      softcapped_logits: final_logit_softcapping > 0

  # `window` is 0 without one, and `every` is the class's period of full layers.
  - name: .transformer
    base: .text
    fields: {intermediate_size: 0, layer_types: []}
    values:
      window: 0
      every: 0
      full_layers: {count_layers: "layer_types[i] == 'full_attention' or layer_types[i] == 'attention'"}
      sliding_layers: {count_layers: "layer_types[i] == 'sliding_attention'"}
      other_layers: layer_types && num_hidden_layers - full_layers - sliding_layers
      period: "!layer_types ? every : full_layers ? floor(num_hidden_layers / full_layers) : 0"
      ffn: intermediate_size or 4 * hidden_size
    unmodelled: {layer_types: other_layers}
    notes:
      most layers have full attention, so that all are taken to: window && period == 1
    model:
      kind: transformer
      heads: num_attention_heads
      kv_heads: kv_heads
      head_dim: head_dim or null
      ffn: ffn
      sliding_window: "period == 1 ? 0 : window"
      full_attention_every: "window && period != 1 ? period : 0"

  - name: .like_llama
    base: .transformer
    fields: {intermediate_size: required, attention_bias: false}
    model: {gated_ffn: true, qkv_bias: attention_bias, projection_bias: attention_bias}

  - name: .like_gpt
    base: .transformer
    fields: {tie_word_embeddings: true}
    model: {bias: true, norm: layernorm}
