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

/// Where the layers of one sort begin, and how far apart they are; zero where there is no second.
template <class Holds>
std::pair<Count, Count> spacing_of(const Stack& stack, Holds holds) {
  std::vector<Count> found;
  for (Count layer = 0; layer < stack.layers && found.size() < 2; ++layer) {
    if (holds(stack.layer_types[stack.type_of(layer)])) found.push_back(layer);
  }
  return {found.empty() ? stack.layers : found[0], found.size() == 2 ? found[1] - found[0] : 0};
}

void take_sizes(const LayerType& layer, Transformer& model) {
  const Attention& attention = *layer.get<Attention>();
  model.heads = attention.heads;
  model.kv_heads = attention.kv_heads;
  model.head_dim = attention.head_dim;
  model.causal = attention.causal;
  model.qkv_bias = attention.qkv_bias;
  model.projection_bias = attention.projection_bias;
  model.qk_norm = attention.qk_norm;
  model.mla = attention.mla;
  model.sliding_window = std::max(model.sliding_window, attention.sliding_window);
  model.norms_per_layer = layer.norms;
  if (attention.rotary) model.positions = Positions::rotary;
  if (const auto& experts = layer.get<Experts>()) {
    model.experts = experts->count;
    model.experts_per_token = experts->per_token;
    model.expert_ffn = experts->ffn;
    model.shared_expert_ffn = experts->shared_ffn;
    model.gated_ffn = experts->gated;
    model.ffn_bias = experts->bias;
    model.extra_parameters.expert_layer = layer.extra_parameters;
  } else if (const auto& mlp = layer.get<Mlp>()) {
    model.ffn = mlp->ffn;
    model.gated_ffn = mlp->gated;
    model.ffn_bias = mlp->bias;
    model.extra_parameters.layer = layer.extra_parameters;
  }
}

/// Reads the sizes off the layers, and keeps them if they list the same layers again.
std::optional<Transformer> sizes_of(const LayerStack& layers) {
  const Stack& stack = layers.stack;
  const auto attends = [](const LayerType& its) { return its.get<Attention>().has_value(); };
  if (layers.encoder || !stack.embeds_tokens() || layers.classes > 0 ||
      !std::ranges::all_of(stack.layer_types, attends))
    return std::nullopt;
  Transformer model;
  model.layers = stack.layers;
  model.hidden = stack.hidden;
  model.vocab = layers.vocab;
  model.tied_embeddings = layers.tied_embeddings;
  model.embedding_width = layers.embedding_width;
  model.head = layers.head;
  model.norm = stack.norm;
  model.norm_vectors = stack.norm_vectors;
  model.final_norm = stack.final_norm;
  model.dropout = stack.dropout;
  model.max_positions = stack.max_positions;
  model.positions = Positions::alibi;
  model.extra_parameters = {.embedding = stack.embedding_parameters,
                            .output = stack.output_parameters};
  for (const LayerType& layer : stack.layer_types) take_sizes(layer, model);
  if (stack.learned_positions) model.positions = Positions::learned;
  if (model.experts > 0) {
    if (model.ffn == 0) model.ffn = model.expert_ffn;
    model.extra_parameters.expert_layer -= model.extra_parameters.layer;
    const auto [first, apart] =
        spacing_of(stack, [](const LayerType& its) { return its.get<Experts>().has_value(); });
    model.dense_layers = first;
    model.experts_every = apart == 1 || first + 1 == stack.layers ? 0
                          : apart > 0                             ? apart
                                                                  : stack.layers;
  }
  const Count full = spacing_of(stack, [](const LayerType& its) {
                       return its.get<Attention>()->sliding_window == 0;
                     }).first;
  if (model.sliding_window > 0 && full < stack.layers) model.full_attention_every = full + 1;

  const Stack again = listed(model).stack;
  for (Count index = 0; index < stack.layers; ++index) {
    LayerType own = stack.layer_types[stack.type_of(index)];
    own.name = again.layer_types[again.type_of(index)].name;
    if (own != again.layer_types[again.type_of(index)]) return std::nullopt;
  }
  return model;
}

}  // namespace

void list_layers(Model& model, bool has_images) {
  model.layer_stack.reset();
  model.sizes.reset();
  std::visit(
      [&](const auto& shape) {
        if constexpr (requires { listed(shape); }) {
          LayerStack layers = listed(shape);
          if (const auto sizes = sizes_of(layers))
            model.sizes = std::make_shared<const Transformer>(*sizes);
          if (has_images) layers.vision = model.vision;
          model.layer_stack = std::make_shared<const LayerStack>(std::move(layers));
        }
      },
      model.shape);
}

}  // namespace rehearse
