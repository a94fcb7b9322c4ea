#pragma once

#include <array>
#include <span>
#include <string_view>
#include <utility>

#include "sim/units.hpp"

namespace rehearse {

/// A model that torchtitan defines, under its name in the catalog.
struct Flavor {
  std::string_view model;
  std::string_view family;
  std::string_view size;
  /// The longest sequence that its rotary embedding is built for.
  Count longest = 40960;
};

inline constexpr std::array<Flavor, 12> kFlavors{{{"llama-3-8b", "llama3", "8B", 131072},
                                                  {"llama-3-70b", "llama3", "70B", 131072},
                                                  {"llama-3-405b", "llama3", "405B", 131072},
                                                  {"qwen3-0.6b", "qwen3", "0.6B"},
                                                  {"qwen3-4b", "qwen3", "4B"},
                                                  {"qwen3-8b", "qwen3", "8B"},
                                                  {"qwen3-14b", "qwen3", "14B"},
                                                  {"qwen3-32b", "qwen3", "32B"},
                                                  {"qwen3-30b-a3b", "qwen3", "30B-A3B"},
                                                  {"qwen3-235b-a22b", "qwen3", "235B-A22B"},
                                                  {"deepseek-v2-lite", "deepseek_v3", "16B", 16384},
                                                  {"deepseek-v3", "deepseek_v3", "671B", 16384}}};

/// The catalog's name, also for the flavors that no export writes; empty where it has none.
constexpr std::string_view model_of_flavor(std::string_view family, std::string_view size) {
  constexpr std::array<Flavor, 7> kOthers{{{"llama-3.2-1b", "llama3", "1B"},
                                           {"llama-3.2-3b", "llama3", "3B"},
                                           {"llama-4-scout-17b-16e", "llama4", "17bx16e"},
                                           {"llama-4-maverick-17b-128e", "llama4", "17bx128e"},
                                           {"qwen3-1.7b", "qwen3", "1.7B"},
                                           {"gpt-oss-20b", "gpt_oss", "20b"},
                                           {"gpt-oss-120b", "gpt_oss", "120b"}}};
  for (const auto& flavors :
       {std::span<const Flavor>(kFlavors), std::span<const Flavor>(kOthers)}) {
    for (const Flavor& its : flavors) {
      if (its.family == family && its.size == size) return its.model;
    }
  }
  return {};
}

/// Each schedule, and its class in `torch.distributed.pipelining`.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kPyTorchSchedules{
    {{"gpipe", "GPipe"},
     {"1f1b", "1F1B"},
     {"interleaved", "Interleaved1F1B"},
     {"zero_bubble_v", "ZBVZeroBubble"}}};

}  // namespace rehearse
