// GPipe, of Huang et al., https://arxiv.org/abs/1811.06965.

#include "models/schedule/schedule.hpp"

namespace rehearse {
namespace {

std::vector<Pass> gpipe_passes(const PipelineShape& shape, Count /*stage*/) {
  std::vector<Pass> passes;
  for (const Phase phase : {Phase::forward, Phase::backward}) {
    for (Count index = 0; index < shape.micro_batches; ++index) passes.push_back({phase, 0, index});
  }
  return passes;
}

}  // namespace

extern const Schedule kGPipe{.name = "gpipe",
                             .description = "the gpipe schedule",
                             .passes = gpipe_passes,
                             .forwards_first = true,
                             .superseded_by = &kOneFOneB};

}  // namespace rehearse
