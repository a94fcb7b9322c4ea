#pragma once

#include "models/training/bound/comm_lower_bound.hpp"
#include "models/training/lowering/plan.hpp"

namespace rehearse {

/// Times that the simulated step cannot beat, from the same operators and links. Work that can
/// overlap counts by the larger, never the sum. Each is tighter and slower than the one before.

/// For every schedule, stage split, sharding, recomputation and offload of the job's degrees.
Seconds parallelism_bound(const Job& job, const LayerCosts& costs,
                          const std::vector<DeviceModel>& devices, const StepConstants& constants,
                          const CommLowerBound& comm_bound);
Seconds step_bound(const Plan& plan, const CommLowerBound& comm_bound, bool follows_schedule);
Seconds step_bound(const Plan& plan, const Layout& layout);

}  // namespace rehearse
