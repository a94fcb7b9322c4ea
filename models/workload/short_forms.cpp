// The kinds of model that are described by a few sizes, as lists of layers.
#include <algorithm>
#include <utility>

#include "models/workload/model.hpp"

namespace rehearse {
namespace {

LayerType layer_of(const Transformer& model, bool has_experts, bool windowed) {
  LayerType layer{.name = std::string(windowed ? "sliding_" : "") + (has_experts ? "moe" : "dense"),
                  .norms = model.norms_per_layer,
                  .extra_parameters = model.extra_parameters.layer +
                                      (has_experts ? model.extra_parameters.expert_layer : 0)};
  layer.get<Attention>() = {.heads = model.heads,
                            .kv_heads = model.kv_heads,
                            .head_dim = model.head_dim,
                            .causal = model.causal,
                            .rotary = model.positions == Positions::rotary,
                            .qkv_bias = model.qkv_bias,
                            .projection_bias = model.projection_bias,
                            .qk_norm = model.qk_norm,
                            .sliding_window = windowed ? model.sliding_window : 0,
                            .mla = model.mla};
  if (has_experts) {
    layer.get<Experts>() = {model.experts,           model.experts_per_token, model.expert_ffn,
                            model.shared_expert_ffn, model.gated_ffn,         model.ffn_bias};
  } else {
    layer.get<Mlp>() = {model.ffn, model.gated_ffn, model.ffn_bias};
  }
  return layer;
}

LayerStack listed(const Transformer& model) {
  Stack stack{.layers = model.layers,
              .hidden = model.hidden,
              .norm = model.norm,
              .norm_vectors = model.norm_vectors,
              .final_norm = model.final_norm,
              .dropout = model.dropout,
              .learned_positions = model.positions == Positions::learned,
              .max_positions = model.max_positions,
              .pattern = {},
              .embedding_parameters = model.extra_parameters.embedding,
              .output_parameters = model.extra_parameters.output};
  std::vector<std::pair<bool, bool>> known;
  for (Count index = 0; index < model.layers; ++index) {
    const Count every = model.full_attention_every;
    const std::pair type(model.has_experts_in(index),
                         model.sliding_window > 0 && (every == 0 || (index + 1) % every != 0));
    stack.pattern.push_back(std::ranges::find(known, type) - known.begin());
    if (stack.pattern.back() < known.size()) continue;
    known.push_back(type);
    stack.layer_types.push_back(layer_of(model, type.first, type.second));
  }
  return {.stack = std::move(stack),
          .vocab = model.vocab,
          .embedding_width = model.embedding_width,
          .tied_embeddings = model.tied_embeddings,
          .head = model.head};
}

LayerStack listed(const VisionTransformer& model) {
  LayerType layer{"encoder"};
  layer.get<Attention>() = {.heads = model.heads,
                            .kv_heads = model.heads,
                            .head_dim = model.hidden / model.heads,
                            .causal = false,
                            .rotary = false,
                            .qkv_bias = model.qkv_bias,
                            .projection_bias = true};
  layer.get<Mlp>() = {.ffn = model.ffn, .bias = true};
  return {.stack = {.layers = model.layers,
                    .hidden = model.hidden,
                    .norm = Norm::layernorm,
                    .norm_vectors = 2,
                    .dropout = model.dropout,
                    .learned_positions = true,
                    .patches = Patches{.image = model.image,
                                       .patch = model.patch,
                                       .channels = model.channels,
                                       .class_token = true},
                    .layer_types = {layer},
                    .output_parameters = model.extra_parameters},
          .head = Head::classification,
          .classes = model.classes};
}

LayerStack listed(const EncoderDecoder& model) {
  const auto stack = [&](Count layers, bool decodes) {
    LayerType layer{.name = decodes ? "decoder" : "encoder", .norms = decodes ? 3 : 2};
    layer.get<Attention>() = {.heads = model.heads,
                              .kv_heads = model.heads,
                              .head_dim = model.head_dim,
                              .causal = decodes,
                              .rotary = false,
                              .position_bias = model.position_buckets > 0};
    if (decodes) layer.get<CrossAttention>() = {model.heads, model.head_dim};
    layer.get<Mlp>() = {model.ffn, model.gated_ffn};
    return Stack{.layers = layers,
                 .hidden = model.hidden,
                 .dropout = model.dropout,
                 .layer_types = {layer},
                 .embedding_parameters = model.position_buckets * model.heads};
  };
  return {.encoder = stack(model.encoder_layers, false),
          .stack = stack(model.decoder_layers, true),
          .vocab = model.vocab,
          .tied_embeddings = model.tied_embeddings};
}

/// Without the types that no layer has.
LayerStack listed(LayerStack model) {
  Stack& stack = model.stack;
  stack.pattern.resize(std::min<std::size_t>(stack.pattern.size(), stack.layers));
  for (std::size_t type = stack.layer_types.size(); type-- > 0;) {
    if (std::ranges::count(stack.pattern, type) > 0) continue;
    stack.layer_types.erase(stack.layer_types.begin() + static_cast<std::ptrdiff_t>(type));
    for (std::size_t& index : stack.pattern) index -= index > type ? 1 : 0;
  }
  return model;
}

}  // namespace

void list_layers(Model& model, bool has_images) {
  model.layer_stack.reset();
  std::visit(
      [&](const auto& shape) {
        if constexpr (requires { listed(shape); }) {
          LayerStack layers = listed(shape);
          if (has_images) layers.vision = model.vision;
          model.layer_stack = std::make_shared<const LayerStack>(std::move(layers));
        }
      },
      model.shape);
}

}  // namespace rehearse
