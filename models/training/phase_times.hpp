#pragma once

#include "models/training/lowering/step_trace.hpp"
#include "models/workload/phases.hpp"

namespace rehearse {

using PhaseTimes = Table<StepPhase, Seconds>;

/// The time of each kind of work, for one model.
struct WorkTimes {
  Seconds update{};
  /// The forward passes of one update's batch.
  Seconds forward{};
  Seconds generation{};
  Seconds weight_sync{};
  Seconds rewards{};
};

PhaseTimes phase_times(const std::vector<PhaseWork>& phases, const Workload& workload,
                       const WorkTimes& times);

/// With devices of its own and some staleness, generation runs beside the training of the last
/// batch.
inline bool generates_ahead(const Job& job) {
  return engine_devices(job.strategy) > 0 && job.workload->rl.staleness > 0;
}

Seconds step_time_of(const PhaseTimes& phases, const Job& job);

/// As a device that trains sees the step. `update` is of one update, and `tail` part of generation.
Breakdown breakdown_of(const PhaseTimes& phases, const Job& job, const Breakdown& update,
                       Seconds tail);

/// Puts the other phases around the trace of one update, each as one span.
StepTrace with_phases(StepTrace trace, const Breakdown& step);

}  // namespace rehearse
