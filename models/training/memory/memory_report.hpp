#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "models/workload/phases.hpp"
#include "sim/units.hpp"

namespace rehearse {

enum class MemoryPart : std::uint8_t {
  weights,
  gradients,
  optimizer,
  activations,
  logits,
  gathered,
  buffers,
  allocator,
  runtime,
  engine,
  kv_cache
};
constexpr auto names_of(MemoryPart /*tag*/) {
  return spelled("weights", "gradients", "optimizer", "activations", "logits", "gathered",
                 "buffers", "allocator", "runtime", "engine", "kv_cache");
}

/// From the best verdict to the worst. What is `tight` fits as predicted, but may not in fact.
enum class Fit : std::uint8_t { safe, tight, too_big };
constexpr auto names_of(Fit /*tag*/) { return spelled("safe", "tight", "too_big"); }

/// What something needs of a memory whose size may be unknown.
struct Occupancy {
  Bytes needed;
  std::optional<Bytes> capacity;

  [[nodiscard]] bool fits() const { return !capacity || needed <= *capacity; }
};

/// The peak on the fullest device, and on the fullest host.
struct MemoryReport {
  Table<MemoryPart, Bytes> parts;
  StepPhase phase = StepPhase::update;
  Count stage = 0;
  /// Those that the device computes with, before any sharding.
  double parameters = 0;
  /// Live tensors: all parts but the allocator's slack and the runtime.
  Bytes peak;
  /// The part of `allocator` that it would give back before it failed.
  Bytes cache;
  /// The share of the cache that it wants and has no room for, and so frees and asks for again.
  double pressure = 0;
  Occupancy device;
  /// What is offloaded to one node, and what one parameter server holds.
  Occupancy host;
  /// Part of that, and the share of them that the devices cache.
  Bytes tables_on_host;
  double cached_share = 0;
  Occupancy server;
  /// How far the real need of the device may lie above `held()`, and below it.
  Bytes error;
  Bytes error_below;
  /// Whether every device, host and server has its margin to spare.
  bool has_margin = true;
  /// Whether this very plan did fit when it was run, which overrules the prediction.
  std::optional<bool> did_fit;
  /// A plan that was predicted to need no more has run out of memory.
  bool is_beyond_failure = false;

  /// What the device cannot do without.
  [[nodiscard]] Bytes held() const { return device.needed - cache; }
  [[nodiscard]] Bytes low() const { return std::max(Bytes{}, held() - error_below); }
  [[nodiscard]] Bytes high() const { return held() + error; }
  [[nodiscard]] Fit fit() const {
    return !fits() ? Fit::too_big : has_margin ? Fit::safe : Fit::tight;
  }

  [[nodiscard]] bool fits() const {
    return did_fit.value_or(device.fits() && host.fits() && server.fits());
  }
};

}  // namespace rehearse
