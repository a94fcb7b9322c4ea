// Interleaved 1F1B, of Narayanan et al., https://arxiv.org/abs/2104.04473.

#include <algorithm>

#include "models/schedule/schedule.hpp"

namespace rehearse {
namespace {

/// Micro-batches go through the chunks in rounds of one for each stage. A remainder lengthens the
/// first rounds, since a short round would stall the pipeline.
class Rounds {
 public:
  explicit Rounds(const PipelineShape& shape)
      : chunks_(shape.chunks),
        count_(std::max<Count>(1, shape.micro_batches / shape.stages)),
        shortest_(shape.micro_batches / count_),
        long_rounds_(shape.micro_batches % count_) {}

  [[nodiscard]] Count longest() const { return shortest_ + (long_rounds_ > 0 ? 1 : 0); }

  [[nodiscard]] Pass pass(Phase phase, Count index) const {
    const Count in_long_rounds = long_rounds_ * (shortest_ + 1);
    const bool is_long = index < in_long_rounds * chunks_;
    const Count size = is_long ? shortest_ + 1 : shortest_;
    const Count before = is_long ? 0 : in_long_rounds;
    index -= before * chunks_;
    const Count chunk = index / size % chunks_;
    return {phase, phase == Phase::forward ? chunk : chunks_ - 1 - chunk,
            before + index / (size * chunks_) * size + index % size};
  }

 private:
  Count chunks_;
  Count count_;
  Count shortest_;
  Count long_rounds_;
};

std::vector<Pass> interleaved_passes(const PipelineShape& shape, Count stage) {
  if (shape.chunks == 1) return kOneFOneB.passes(shape, stage);
  const Rounds rounds(shape);
  const Count total = shape.micro_batches * shape.chunks;
  const Count warm_up = 2 * (shape.stages - 1 - stage) + (shape.chunks - 1) * rounds.longest() + 1;
  std::vector<Pass> passes;
  passes.reserve(2 * total);
  for (Count forward = 0, backward = 0; backward < total; ++backward) {
    while (forward < std::min(total, backward + warm_up))
      passes.push_back(rounds.pass(Phase::forward, forward++));
    passes.push_back(rounds.pass(Phase::backward, backward));
  }
  return passes;
}

}  // namespace

const Schedule kInterleaved{
    .name = "interleaved",
    .description = "the interleaved schedule",
    .passes = interleaved_passes,
    .chunks = kAnyChunks,
    .longest_round = [](const PipelineShape& shape) { return Rounds(shape).longest(); }};

}  // namespace rehearse
