#pragma once

#include <cstdint>

#include "models/names.hpp"

namespace rehearse {

/// The last two are what selective and full recomputation repeat.
enum class Phase : std::uint8_t { forward, backward, weight_gradient, selective, repeat };
constexpr auto names_of(Phase /*tag*/) {
  return spelled("forward", "backward", "weight gradient", "selective", "repeat");
}

/// One micro-batch through one chunk of a stage.
struct Pass {
  /// `weight_gradient` only where the schedule puts it off; elsewhere `backward` includes it.
  Phase phase;
  /// Among the chunks of one stage, in the order of the model.
  Count chunk;
  Count micro_batch;
};

}  // namespace rehearse
