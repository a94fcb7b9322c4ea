// 1F1B and its interleaved form follow Narayanan et al., https://arxiv.org/abs/2104.04473, and
// zero_bubble is ZB-H1 of Qi et al., https://arxiv.org/abs/2401.10241.
#include "models/schedule/schedule.hpp"

#include <algorithm>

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
    if (chunks_ == 1) return {phase, 0, index};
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

}  // namespace

PipelineShape pipeline_shape(const Job& job) {
  const Strategy& strategy = job.strategy;
  if (strategy.pipeline == 1) return {Schedule::one_f_one_b, 1, 1, micro_batch_count(job)};
  return {strategy.schedule, strategy.pipeline, strategy.virtual_stages, micro_batch_count(job)};
}

Count forwards_before_backward(const PipelineShape& shape, Count stage) {
  const Count total = shape.micro_batches * shape.chunks;
  if (shape.schedule == Schedule::gpipe) return total;
  const Count later_stages = shape.stages - 1 - stage;
  const Count ahead = shape.chunks == 1
                          ? later_stages
                          : 2 * later_stages + (shape.chunks - 1) * Rounds(shape).longest();
  return std::min(total, ahead + 1);
}

Count longest_round(const PipelineShape& shape) { return Rounds(shape).longest(); }

std::vector<Pass> passes_of_stage(const PipelineShape& shape, Count stage) {
  const Rounds rounds(shape);
  const Count total = shape.micro_batches * shape.chunks;
  const Count ahead = forwards_before_backward(shape, stage);
  const bool defers = shape.defers_weight_gradients();
  std::vector<Pass> passes;
  passes.reserve(total * (defers ? 3 : 2));
  Count forwards = 0;
  Count weights = 0;
  for (Count backward = 0; backward < total; ++backward) {
    while (forwards < std::min(total, backward + ahead)) {
      passes.push_back(rounds.pass(Phase::forward, forwards++));
    }
    passes.push_back(rounds.pass(Phase::backward, backward));
    // Stage i stays i weight gradients behind, and makes them up in what would be its bubble.
    if (defers && backward >= stage) passes.push_back({Phase::weight_gradient, 0, weights++});
  }
  while (defers && weights < total) passes.push_back({Phase::weight_gradient, 0, weights++});
  return passes;
}

Bytes peak_in_flight(PipelineShape shape, Count stage, const std::vector<Bytes>& saved) {
  if (shape.chunks == 1) {
    const Count deferred = shape.defers_weight_gradients() ? stage : 0;
    return saved.front() *
           std::min(shape.micro_batches, forwards_before_backward(shape, stage) + deferred);
  }
  const Rounds rounds(shape);
  const Count total = shape.micro_batches * shape.chunks;
  const Count ahead = forwards_before_backward(shape, stage);
  // Once a whole round has gone back, the pattern repeats.
  const Count forwards = std::min(total, ahead + rounds.longest() * shape.chunks);
  Bytes held;
  Bytes peak;
  for (Count index = 0; index < forwards; ++index) {
    if (index >= ahead) held -= saved[rounds.pass(Phase::backward, index - ahead).chunk];
    held += saved[rounds.pass(Phase::forward, index).chunk];
    peak = std::max(peak, held);
  }
  return peak;
}

}  // namespace rehearse
