#include "tools/interop/megatron/megatron_hybrid.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rehearse {

std::optional<HybridPattern> hybrid_pattern(Flags& flags) {
  constexpr std::string_view kLetters = "M*-E";
  constexpr auto kTypes = spelled("mamba", "attention", "mlp", "moe");
  const Node* newer = flags.find(kPatternFlags[0]);
  const Node* given = newer != nullptr ? newer : flags.find(kPatternFlags[1]);
  if (given == nullptr) return std::nullopt;
  HybridPattern pattern{{}, {0}};
  for (const char letter : given->text) {
    const std::size_t type = kLetters.find(letter);
    if (letter == '|') {
      pattern.layers_per_chunk.push_back(0);
    } else if (type != std::string_view::npos) {
      pattern.layers.emplace_back(kTypes.at(type));
      ++pattern.layers_per_chunk.back();
    } else {
      fail(given->at, fmt::format("`{}` in this pattern of layers is not read", letter),
           "the known ones are `M`, `*`, `-`, `E` and `|`; for others, write the model as a "
           "`layer_stack`");
    }
  }
  if (pattern.layers_per_chunk.size() == 1) pattern.layers_per_chunk.clear();
  return pattern;
}

Json hybrid_model(const HybridPattern& pattern, const Json& transformer, Flags& flags) {
  const Count hidden = transformer.value("hidden", Count{1});
  const Count ffn = transformer.value("ffn", 4 * hidden);
  const Count head_dim = flags.count("mamba-head-dim").value_or(64);
  const bool bias = transformer["bias"];
  const bool is_gated = transformer["gated_ffn"];
  Json attention{{"rotary", transformer["positions"] == "rotary"},
                 {"qkv_bias", transformer.value("qkv_bias", bias)},
                 {"projection_bias", bias}};
  for (const char* key : {"heads", "kv_heads", "head_dim", "qk_norm"}) {
    if (transformer.contains(key)) attention[key] = transformer[key];
  }
  const Json mamba{{"heads", flags.count("mamba-num-heads").value_or(2 * hidden / head_dim)},
                   {"head_dim", head_dim},
                   {"state", flags.count("mamba-state-dim").value_or(128)},
                   {"groups", flags.count("mamba-num-groups").value_or(8)},
                   {"chunk", 128}};
  const Json experts{{"count", transformer.value("experts", 0)},
                     {"per_token", transformer.value("experts_per_token", 0)},
                     {"ffn", transformer.value("expert_ffn", ffn)},
                     {"shared_ffn", transformer.value("shared_expert_ffn", 0)},
                     {"gated", is_gated}};
  Json types = Json::array();
  const auto add = [&](const char* name, const char* sublayer, const Json& sizes) {
    if (std::ranges::count(pattern.layers, name) > 0)
      types.push_back({{"name", name}, {sublayer, sizes}, {"norms", 1}});
  };
  add("mamba", "mamba2", mamba);
  add("attention", "attention", attention);
  add("mlp", "mlp", {{"ffn", ffn}, {"gated", is_gated}, {"bias", bias}});
  add("moe", "experts", experts);
  Json model{{"kind", "layer_stack"},
             {"layer_types", types},
             {"pattern", pattern.layers},
             {"learned_positions", transformer["positions"] == "learned"}};
  for (const char* key :
       {"layers", "hidden", "vocab", "norm", "dropout", "tied_embeddings", "max_positions"}) {
    if (transformer.contains(key)) model[key] = transformer[key];
  }
  // The module that builds such layers.
  flags.has("is-hybrid-model");
  if (const std::string spec = flags.text("spec");
      spec.find("mamba") == std::string::npos && spec.find("hybrid") == std::string::npos)
    flags.give_back("spec");
  return model;
}

}  // namespace rehearse
