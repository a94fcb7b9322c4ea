// ZB-V, of Qi et al., https://arxiv.org/abs/2401.10241, with the passes in the order that
// PyTorch's ScheduleZBVZeroBubble gives them.

#include <algorithm>
#include <array>
#include <utility>

#include "models/schedule/schedule.hpp"

namespace rehearse {
namespace {

/// The model goes down the stages in their first chunks, and back up in their second.
Count v_position(Count stage, Count chunk, Count stages) {
  return chunk == 0 ? stage : 2 * stages - 1 - stage;
}

std::vector<Pass> v_passes(const PipelineShape& shape, Count stage) {
  // A step too short to fill the pipeline is a full one with its last micro-batches left out.
  const Count filled = std::max(shape.micro_batches, 2 * shape.stages - 1);
  const Count below = shape.stages - stage;
  std::vector<Pass> passes;
  passes.reserve(6 * shape.micro_batches);
  std::array<Table<Phase, Count>, 2> done{};
  const auto repeat = [&](Count times, std::initializer_list<std::pair<Phase, Count>> pattern) {
    for (; times > 0; --times) {
      for (const auto& [phase, chunk] : pattern) {
        const Count micro_batch = done[chunk][phase]++;
        if (micro_batch < shape.micro_batches) passes.push_back({phase, chunk, micro_batch});
      }
    }
  };
  constexpr Phase kF = Phase::forward;
  constexpr Phase kB = Phase::backward;
  constexpr Phase kW = Phase::weight_gradient;
  repeat(2 * below - 1, {{kF, 0}});
  repeat(stage, {{kF, 1}, {kF, 0}});
  repeat(below, {{kF, 1}, {kB, 1}, {kW, 1}});
  repeat(filled - shape.stages, {{kF, 0}, {kB, 0}, {kW, 0}, {kF, 1}, {kB, 1}, {kW, 1}});
  // Weight gradients are put off while an earlier stage waits for those of the inputs.
  repeat(stage, {{kB, 0}, {kB, 1}});
  repeat(below, {{kB, 0}, {kW, 0}});
  repeat(stage, {{kW, 1}});
  repeat(stage, {{kW, 0}});
  // In a short step, the second chunk's last weight gradients would come after the first's.
  const auto last = std::find_if(passes.rbegin(), passes.rend(),
                                 [](const Pass& pass) { return pass.chunk == 0; });
  std::rotate(passes.rbegin(), last, last + 1);
  return passes;
}

}  // namespace

extern const Schedule kZeroBubbleV{.name = "zero_bubble_v",
                                   .alias = "zb-v",
                                   .description = "the zero_bubble_v schedule (ZB-V)",
                                   .passes = v_passes,
                                   .chunks = 2,
                                   .position = v_position,
                                   .defers_weight_gradients = true,
                                   .searched_by_default = false};

}  // namespace rehearse
