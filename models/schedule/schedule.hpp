#pragma once

#include <vector>

#include "models/training/cost/layer_costs.hpp"

namespace rehearse {

struct Pass {
  /// `weight_gradient` only where the schedule puts it off; elsewhere `backward` includes it.
  Phase phase;
  /// Among the chunks of one stage.
  Count chunk;
  Count micro_batch;
};

struct PipelineShape {
  Schedule schedule;
  Count stages;
  Count chunks;
  Count micro_batches;

  [[nodiscard]] bool defers_weight_gradients() const { return schedule == Schedule::zero_bubble; }
};

/// Without a pipeline, every schedule is plain gradient accumulation.
PipelineShape pipeline_shape(const Job& job);

/// The forward passes that a stage runs before its first backward pass.
Count forwards_before_backward(const PipelineShape& shape, Count stage);

/// The most micro-batches that go through one chunk before the stage turns to another.
Count longest_round(const PipelineShape& shape);

/// The order in which one stage works.
std::vector<Pass> passes_of_stage(const PipelineShape& shape, Count stage);

/// The most that a stage holds at once, when a forward pass of chunk `c` keeps `kept[c]`.
Bytes peak_in_flight(PipelineShape shape, Count stage, const std::vector<Bytes>& saved);

}  // namespace rehearse
