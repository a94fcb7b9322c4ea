#pragma once

#include "tools/analysis/measured/similarity.hpp"
#include "tools/interop/runs/measured_runs.hpp"

namespace rehearse {

/// A measured run, beside what was predicted for it.
struct SeenRun {
  Job job;
  Measurement measured;
  WorkFeatures work;
  PlanFeatures plan;
  /// By the coefficients alone.
  Bytes held;
  bool is_far_off = false;
  /// What it idled for each sample of a device, beyond the prediction.
  std::optional<Seconds> idle_per_sample{};
  /// With the operators slowed.
  Seconds simulated{};
  /// The logarithm of its time over that.
  double residual = 0;
};

/// From runs of the job's own work, on any samples.
void correct_memory(const std::vector<const SeenRun*>& runs, const WorkFeatures& work,
                    const Job& job, MemoryReport& memory);

}  // namespace rehearse
