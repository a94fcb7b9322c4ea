#include "tools/analysis/explain/levers.hpp"

#include <algorithm>

#include "models/training/simulator.hpp"

namespace rehearse {

std::vector<Lever> levers_of(const Result& base, const std::vector<Trial>& trials,
                             const Means& means) {
  std::vector<std::optional<Lever>> tried(trials.size());
  means.workers.for_each(trials.size(), [&](std::size_t index) {
    const Trial& trial = trials[index];
    const Job& job = trial.job;
    if (strategy_objection(job)) return;
    const Simulator simulator(job.workload, job.cluster, means.coefficients);
    const double more_work =
        static_cast<double>(job.workload->global_batch) / base.job.workload->global_batch;
    try {
      tried[index] = {trial.change, trial.resource,
                      1 - simulator.step_time(job) / more_work / base.step_time,
                      simulator.memory(job).fits(), more_work != 1};
    } catch (const sim::LimitExceeded&) {
      // Too large to simulate, and so nothing to recommend.
    }
  });
  std::vector<Lever> levers;
  for (const std::optional<Lever>& lever : tried) {
    if (lever) levers.push_back(*lever);
  }
  std::ranges::stable_sort(levers, std::greater<>(), &Lever::gain);
  return levers;
}

}  // namespace rehearse
