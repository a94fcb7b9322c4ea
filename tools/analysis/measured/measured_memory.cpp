#include <algorithm>

#include "tools/analysis/measured/measurements.hpp"
#include "tools/analysis/measured/seen_run.hpp"

namespace rehearse {
namespace {

/// What a plan that has run must leave free, since its memory varies from step to step.
constexpr double kMeasuredHeadroom = 0.03;

void take_measured(const Measurement& measured, const Job& job, MemoryReport& memory) {
  memory.did_fit = true;
  memory.is_beyond_failure = false;
  if (!measured.peak_memory) return;
  const Bytes overhead = memory_as_measured(memory, measured.memory_kind) - memory.peak;
  const double scale = std::max(Bytes{}, *measured.peak_memory - overhead) / memory.peak;
  for (const MemoryPart part : all_of<MemoryPart>()) {
    if (part < MemoryPart::allocator) memory.parts[part] *= scale;
  }
  memory.device.needed += memory.peak * (scale - 1);
  memory.peak *= scale;
  memory.error = memory.error_below = memory.held() * kMeasuredHeadroom;
  const double headroom = job.workload->memory_headroom.value_or(kMeasuredHeadroom);
  memory.has_margin =
      !memory.device.capacity || memory.held() <= *memory.device.capacity * (1 - headroom);
}

}  // namespace

Bytes memory_as_measured(const MemoryReport& memory, MemoryKind kind) {
  if (kind == MemoryKind::device) return memory.device.needed;
  return memory.peak +
         (kind == MemoryKind::reserved ? memory.parts[MemoryPart::allocator] : Bytes{});
}

void correct_memory(const std::vector<const SeenRun*>& runs, const WorkFeatures& work,
                    const Job& job, MemoryReport& memory) {
  const PlanFeatures plan(job);
  const SeenRun* finished = nullptr;
  for (const SeenRun* run : runs) {
    const bool is_same = run->plan == plan;
    if (run->measured.fits) {
      // Other samples tell only if they need as much.
      if (!is_same || (run->work != work && run->held < memory.held() * 0.99)) continue;
      // What failed before it may have shared its GPU.
      memory.did_fit.reset();
      if (finished == nullptr || run->measured.peak_memory) finished = run;
      continue;
    }
    // No plan needs less with a larger micro-batch, or with more of them.
    const bool is_no_smaller = run->plan.layout == plan.layout &&
                               job.strategy.micro_batch >= run->job.strategy.micro_batch;
    if ((is_same && run->work == work) || (is_no_smaller && memory.held() >= run->held * 0.99))
      memory.did_fit = false;
    memory.is_beyond_failure =
        memory.is_beyond_failure || is_no_smaller || memory.held() >= run->held;
  }
  if (finished != nullptr && !memory.did_fit) return take_measured(finished->measured, job, memory);
  memory.has_margin = memory.has_margin && !memory.is_beyond_failure;
}

}  // namespace rehearse
