// One forward, one backward, as in Narayanan et al., https://arxiv.org/abs/2104.04473.

#include <algorithm>

#include "models/schedule/schedule.hpp"

namespace rehearse {
namespace {

std::vector<Pass> one_f_one_b_passes(const PipelineShape& shape, Count stage) {
  const Count warm_up = shape.stages - stage;
  std::vector<Pass> passes;
  passes.reserve(2 * shape.micro_batches);
  for (Count forward = 0, backward = 0; backward < shape.micro_batches; ++backward) {
    while (forward < std::min(shape.micro_batches, backward + warm_up))
      passes.push_back({Phase::forward, 0, forward++});
    passes.push_back({Phase::backward, 0, backward});
  }
  return passes;
}

}  // namespace

const Schedule kOneFOneB{
    .name = "1f1b", .description = "the 1f1b schedule", .passes = one_f_one_b_passes};

}  // namespace rehearse
