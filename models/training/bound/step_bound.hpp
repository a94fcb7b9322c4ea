#pragma once

#include "models/training/bound/comm_lower_bound.hpp"
#include "models/training/lowering/plan.hpp"

namespace rehearse {

/// Times that the simulated step cannot beat, from the same operators and links. Work that can
/// overlap counts by the larger, never the sum. Each is tighter and slower than the one before.

/// What the bubble of a plain pipeline, with one chunk a stage and no deferred weight gradients,
/// adds to the mean work of a stage, as a factor. Stage s has a step of at least the passes of one
/// micro-batch before it and all of its own, and this is the best that any split makes of that.
double least_bubble(Count stages, Count micro_batches);

/// From one device's work and its traffic in the groups up to `last_group`, on healthy devices of
/// one kind. `share` is the part of the work in `costs` that falls to it.
Seconds work_bound(const Job& job, const LayerCosts& costs, double share,
                   ProcessGroupKind last_group, const DeviceModel& device,
                   const StepConstants& constants, const CommLowerBound& comm_bound);
/// For every schedule, stage split, sharding, recomputation and offload of the job's degrees.
Seconds parallelism_bound(const Job& job, const LayerCosts& costs,
                          const std::vector<DeviceModel>& devices, const StepConstants& constants,
                          const CommLowerBound& comm_bound, double bubble);

struct BoundScope {
  /// Follows the passes one by one, which is slower and tighter.
  bool follows_schedule = false;
  /// Leaves out the traffic between replicas.
  bool any_sharding = false;
};
Seconds step_bound(const Plan& plan, const CommLowerBound& comm_bound, BoundScope scope);
Seconds step_bound(const Plan& plan, const Layout& layout);

}  // namespace rehearse
