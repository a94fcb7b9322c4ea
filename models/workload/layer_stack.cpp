#include "models/workload/layer_stack.hpp"

#include <algorithm>
#include <numeric>

namespace rehearse {

bool is_causal(const Stack& stack) {
  return std::ranges::all_of(stack.layer_types, [](const LayerType& its) {
    return !its.get<Attention>() || its.get<Attention>()->causal;
  });
}

const Experts* experts_of(const LayerStack& model) {
  for (const LayerType& type : model.stack.layer_types) {
    if (const auto& experts = type.get<Experts>()) return &*experts;
  }
  return nullptr;
}

Count splittable_heads(const LayerStack& model) {
  Count heads = 0;
  const auto add = [&](const Stack& stack) {
    for (const LayerType& type : stack.layer_types) {
      type.for_each([&](const auto& its) {
        if constexpr (requires { its.heads; }) heads = std::gcd(heads, its.heads);
        if constexpr (requires { its.key_heads; }) heads = std::gcd(heads, its.key_heads);
      });
    }
  };
  if (model.encoder) add(*model.encoder);
  add(model.stack);
  return heads > 0 ? heads : model.stack.hidden;
}

std::vector<std::string_view> special_layers(const LayerStack& model) {
  std::vector<std::string_view> names;
  const auto add = [&](bool has, std::string_view name) {
    if (has && std::ranges::count(names, name) == 0) names.push_back(name);
  };
  add(model.vision.has_value(), "vision_tower");
  model.for_each_stack([&](const Stack& stack) {
    add(stack.patches.has_value(), "patches");
    add(stack.audio.has_value(), "audio");
    for (const LayerType& type : stack.layer_types) {
      type.for_each([&](const auto& its) {
        add(its.kName != Attention::kName && its.kName != Mlp::kName && its.kName != Experts::kName,
            its.kName);
      });
      const auto& attention = type.get<Attention>();
      add(attention && attention->sparse, "sparse_attention");
      add(attention && attention->chunk > 0, "chunked_attention");
    }
  });
  return names;
}

}  // namespace rehearse
