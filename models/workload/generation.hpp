#pragma once

#include <optional>

#include "models/hardware/accelerator.hpp"

// docs/format.md explains each field, under the same name.
namespace rehearse {

enum class EngineKind : std::uint8_t { vllm, sglang, tensorrt_llm, transformers };
constexpr auto names_of(EngineKind /*tag*/) {
  return spelled("vllm", "sglang", "tensorrt-llm", "transformers");
}

struct Generation {
  Count samples_per_prompt = 0;
  Count prompt_len = 0;
  Count response_len = 0;
  std::optional<Count> max_prompt_len;
  std::optional<Count> max_response_len;
  EngineKind engine = EngineKind::vllm;
  std::optional<Precision> precision;
  std::optional<Precision> kv_precision;
  bool cuda_graphs = true;
  std::optional<bool> sleep;
  Seconds tool_time;

  [[nodiscard]] Count longest_prompt() const { return max_prompt_len.value_or(prompt_len); }
  [[nodiscard]] Count longest_response() const { return max_response_len.value_or(response_len); }
};

struct Reinforcement {
  Count updates = 1;
  bool reference_model = false;
  Count staleness = 0;
  bool partial_rollouts = false;
  Seconds reward_time;
};

}  // namespace rehearse
