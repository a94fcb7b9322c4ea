// ZB-H1, of Qi et al., https://arxiv.org/abs/2401.10241.

#include <algorithm>

#include "models/schedule/schedule.hpp"

namespace rehearse {
namespace {

/// 1F1B, in which stage i stays i weight gradients behind, and makes them up in its bubble.
std::vector<Pass> zero_bubble_passes(const PipelineShape& shape, Count stage) {
  std::vector<Pass> passes;
  passes.reserve(3 * shape.micro_batches);
  Count weights = 0;
  for (const Pass& pass : kOneFOneB.passes(shape, stage)) {
    passes.push_back(pass);
    if (pass.phase == Phase::backward && pass.micro_batch >= stage)
      passes.push_back({Phase::weight_gradient, 0, weights++});
  }
  while (weights < shape.micro_batches) passes.push_back({Phase::weight_gradient, 0, weights++});
  return passes;
}

}  // namespace

extern const Schedule kZeroBubble{.name = "zero_bubble",
                                  .alias = "zb-h1",
                                  .description = "the zero_bubble schedule (ZB-H1)",
                                  .passes = zero_bubble_passes,
                                  .defers_weight_gradients = true,
                                  .most_deferred = [](const PipelineShape& shape) {
                                    return std::min(shape.micro_batches, shape.stages);
                                  }};

}  // namespace rehearse
