#include "tools/interop/transformers/lora_targets.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "models/workload/workload.hpp"
#include "tools/io/document/fields.hpp"

namespace rehearse {
namespace {

/// A linear layer of a block, by its name in Transformers, and the projections that it holds.
struct LinearModule {
  std::string_view path;
  std::string_view projections;
};

constexpr auto kLinearModules = std::to_array<LinearModule>({
    {"self_attn.q_proj", "q_proj"},
    {"self_attn.k_proj", "k_proj"},
    {"self_attn.v_proj", "v_proj"},
    {"self_attn.o_proj", "o_proj"},
    {"mlp.gate_proj", "gate_proj"},
    {"mlp.up_proj", "up_proj"},
    {"mlp.down_proj", "down_proj"},
    // Other families' names. A regular expression is tried on these only if it matches none above.
    {"mlp.shared_expert.gate_proj", "gate_proj"},
    {"mlp.shared_expert.up_proj", "up_proj"},
    {"mlp.shared_expert.down_proj", "down_proj"},
    {"mlp.shared_experts.gate_proj", "gate_proj"},
    {"mlp.shared_experts.up_proj", "up_proj"},
    {"mlp.shared_experts.down_proj", "down_proj"},
    {"self_attn.q_a_proj", "q_proj"},
    {"self_attn.q_b_proj", "q_proj"},
    {"self_attn.kv_a_proj_with_mqa", "k_proj v_proj"},
    {"self_attn.kv_b_proj", "k_proj v_proj"},
    {"self_attn.qkv_proj", "q_proj k_proj v_proj"},
    {"self_attention.query_key_value", "q_proj k_proj v_proj"},
    {"attn.c_attn", "q_proj k_proj v_proj"},
    {"attn.Wqkv", "q_proj k_proj v_proj"},
    {"self_attn.out_proj", "o_proj"},
    {"self_attention.dense", "o_proj"},
    {"attn.c_proj", "o_proj"},
    {"mlp.gate_up_proj", "gate_proj up_proj"},
    {"mlp.dense_h_to_4h", "up_proj"},
    {"mlp.dense_4h_to_h", "down_proj"},
    {"mlp.c_fc", "up_proj"},
    {"mlp.c_proj", "down_proj"},
    {"mlp.fc1", "up_proj"},
    {"mlp.fc2", "down_proj"},
});
constexpr std::size_t kUsualModules = 7;

using ModulePaths = std::set<std::string_view>;

TargetMatch match_names(const std::vector<std::string>& names, ModulePaths& found) {
  TargetMatch match = TargetMatch::exact;
  for (const std::string& name : names) {
    bool is_known = false;
    for (const LinearModule& module : kLinearModules) {
      if (!fmt::format(".{}", module.path).ends_with("." + name)) continue;
      found.insert(module.path);
      is_known = true;
    }
    if (is_known) continue;
    // Every routed expert gets an adapter of its own.
    match = std::max(
        match, name.find("experts") != std::string::npos ? TargetMatch::far : TargetMatch::near);
  }
  return match;
}

TargetMatch match_pattern(const std::regex& pattern, ModulePaths& found) {
  // Enough to tell a pattern for all layers from one for the first, the last or every n-th.
  constexpr std::array kLayers{0, 1, 2, 3, 7, 10, 15, 23};
  const auto matches = [&](std::string_view path, int layer) {
    return std::ranges::any_of(
        spelled("model", "model.language_model", "language_model.model", "model.text_model"),
        [&](std::string_view root) {
          return std::regex_match(fmt::format("{}.layers.{}.{}", root, layer, path), pattern);
        });
  };
  bool in_all = true;
  bool in_first = false;
  for (std::size_t index = 0; index < kLinearModules.size(); ++index) {
    if (index == kUsualModules && !found.empty()) break;
    const std::string_view path = kLinearModules.at(index).path;
    const auto layers =
        std::ranges::count_if(kLayers, [&](int layer) { return matches(path, layer); });
    if (layers == 0) continue;
    found.insert(path);
    in_all = in_all && layers == std::ssize(kLayers);
    in_first = in_first || matches(path, 0);
  }
  // The backward pass stops at the lowest adapter.
  return !in_first ? TargetMatch::far : in_all ? TargetMatch::exact : TargetMatch::near;
}

TargetMatch match_expression(const std::string& text, ModulePaths& found) {
  if (text.size() > 1000) return TargetMatch::far;
  std::regex::flag_type syntax = std::regex::ECMAScript;
#ifdef __GLIBCXX__
  // libc++ gives up on a pattern such as `(.*)*x`, which libstdc++ would follow for ever.
  syntax |= std::regex_constants::__polynomial;
#endif
  try {
    return match_pattern(std::regex(text, syntax), found);
  } catch (const std::regex_error&) {
    return TargetMatch::far;
  }
}

}  // namespace

LoraTargets lora_targets_of(const Node& modules) {
  std::vector<std::string> names = list_of(read_text)(modules);
  if (modules.is_scalar())
    boost::split(names, modules.text, boost::is_any_of(", "), boost::token_compress_on);
  if (names.empty() || (names.size() == 1 && (names[0] == "all" || names[0] == "all-linear")))
    return {};
  ModulePaths found;
  LoraTargets targets;
  targets.match = modules.text.find_first_of("*+?|([\\^$") != std::string::npos
                      ? match_expression(modules.text, found)
                      : match_names(names, found);
  if (found.empty()) targets.match = TargetMatch::far;
  for (const std::string_view projection : names_of(Projection{})) {
    if (std::ranges::any_of(kLinearModules, [&](const LinearModule& its) {
          return found.contains(its.path) &&
                 its.projections.find(projection) != std::string_view::npos;
        }))
      targets.projections.emplace_back(projection);
  }
  return targets;
}

}  // namespace rehearse
