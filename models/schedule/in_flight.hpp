#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/schedule/schedule.hpp"
#include "sim/units.hpp"

namespace rehearse {

/// The micro-batches that each stage holds, found by replaying its passes.
class InFlight {
 public:
  /// Throws `sim::LimitExceeded` where the passes are too many to simulate.
  explicit InFlight(const PipelineShape& shape);

  /// The most that a stage holds at once, when a forward pass of chunk `c` saves `saved[c]`.
  [[nodiscard]] Bytes peak(Count stage, const std::vector<Bytes>& saved) const;
  /// The forward passes of a stage's last chunk before the first backward pass of that chunk.
  [[nodiscard]] Count warm_up(Count stage) const { return (*stages_)[stage].warm_up * scale_; }
  /// The most weight gradients of a chunk that wait while other work goes on.
  [[nodiscard]] Count deferred(Count stage, Count chunk) const {
    return (*stages_)[stage].deferred[chunk] * scale_;
  }

 private:
  /// One chunk's activations are saved and then another's freed, several times in a row.
  struct Change {
    static constexpr std::uint16_t kNeither = 0xffff;
    std::uint16_t saved = kNeither;
    std::uint16_t freed = kNeither;
    std::uint32_t times = 1;
  };
  struct Replay {
    Count warm_up = 0;
    Count most_held = 0;
    std::vector<Count> deferred;
    /// Empty for one chunk, whose peak follows from `most_held`.
    std::vector<Change> changes;
  };

  static Replay replay(const PipelineShape& shape, Count stage);

  std::shared_ptr<const std::vector<Replay>> stages_;
  /// How many micro-batches each replayed one stands for.
  Count scale_;
};

}  // namespace rehearse
