#include <array>

#include "models/schedule/schedule.hpp"

namespace rehearse {

extern const Schedule kGPipe;
extern const Schedule kZeroBubble;
extern const Schedule kZeroBubbleV;

std::span<const Schedule* const> schedules() {
  static constexpr std::array kAll{&kGPipe, &kOneFOneB, &kInterleaved, &kZeroBubble, &kZeroBubbleV};
  return kAll;
}

std::vector<Pass> PipelineShape::passes(Count stage) const {
  const PipelineShape once = one_flush();
  std::vector<Pass> all = schedule->passes(once, stage);
  const std::size_t each = all.size();
  all.resize(each * flushes);
  for (std::size_t index = each; index < all.size(); ++index) {
    all[index] = all[index - each];
    all[index].micro_batch += once.micro_batches;
  }
  return all;
}

}  // namespace rehearse
