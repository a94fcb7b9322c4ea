#pragma once

#include <array>

#include "models/generation/batching.hpp"
#include "models/generation/kv_cache.hpp"
#include "models/training/cost/device_model.hpp"

namespace rehearse {

/// With more devices for the experts than in a tensor group, each such group has its own sequences.
struct EngineDegrees {
  Count tensor = 1;
  Count expert = 1;

  [[nodiscard]] Count devices() const { return std::max(tensor, expert); }
  auto operator<=>(const EngineDegrees&) const = default;
};

/// The model as one device of an inference engine runs it, from the same layers as training.
class Engine {
 public:
  /// The job gives the workload, the software and the machines. `slowdown` is as in `DeviceModel`.
  Engine(const Job& job, EngineDegrees degrees, const Coefficients& coefficients, double slowdown);

  /// They refer to the engine.
  [[nodiscard]] BatchCosts costs() const;
  [[nodiscard]] Bytes weights() const { return weights_; }
  /// The activations of its largest pass.
  [[nodiscard]] Bytes workspace() const { return workspace_; }
  [[nodiscard]] const KvCache& cache() const { return cache_; }

 private:
  /// For 1, 2, 4 and so on tokens, up to a chunk of prefill.
  using Curve = std::array<Seconds, 14>;

  static Seconds at(const Curve& curve, double tokens);
  void add_pass(std::size_t point, const Blocks& blocks, const DeviceModel& device,
                const Workload& workload, EngineDegrees degrees);

  KvCache cache_;
  /// The layers with their traffic, and the output layer with sampling.
  Curve layers_{};
  Curve head_{};
  double launches_ = 0;
  Bytes weights_;
  Bytes workspace_;
  BytesPerSecond cache_rate_;
  FlopsPerSecond attention_rate_;
  Seconds per_launch_;
  Seconds per_iteration_;
  Seconds per_sequence_;
  bool overlaps_host_ = false;
};

}  // namespace rehearse
