#include "tools/analysis/explain/sensitivity.hpp"

#include <algorithm>

#include "models/training/simulator.hpp"
#include "tools/interop/targets.hpp"
#include "tools/io/framework/supports.hpp"

namespace rehearse {

namespace {

/// 2 where an export sets the job up, 1 where a program of the user's own could, and else 0.
int reach_of(const Job& job, const Catalog& catalog) {
  if (std::ranges::any_of(targets_for(job, catalog), is_current_software)) return 2;
  return Support::allows_own_code(framework_of(job), job) ? 1 : 0;
}

}  // namespace

std::vector<Sensitivity> sensitivities_of(const Result& base, const std::vector<Trial>& trials,
                                          const Context& context) {
  const Support support = Support::for_search(base.job);
  const std::vector<ValidationError> refused = support.refusals(base.job, "");
  const auto was_refused = [&](const ValidationError& refusal) {
    return std::ranges::count(refused, refusal.message, &ValidationError::message) > 0;
  };
  const int reach = reach_of(base.job, context.catalog);
  std::vector<std::optional<Sensitivity>> tried(trials.size());
  context.host.for_each(trials.size(), [&](std::size_t index) {
    const Trial& trial = trials[index];
    const Job& job = trial.job;
    if (validate_strategy(job)) return;
    const Simulator simulator(job.workload, job.cluster, context.coefficients);
    const double more_work =
        static_cast<double>(job.workload->global_batch) / base.job.workload->global_batch;
    try {
      tried[index] = {
          trial.change,
          trial.resource,
          1 - simulator.step_time(job) / more_work / base.step_time,
          simulator.memory(job).fit() <= std::min(base.memory.fit(), Fit::tight),
          more_work != 1,
          trial.rebalances,
          trial.resource || (std::ranges::all_of(support.refusals(job, ""), was_refused) &&
                             reach_of(job, context.catalog) >= reach),
          trial.second_resource};
    } catch (const sim::LimitExceeded&) {
      // Too large to simulate, and so nothing to recommend.
    }
  });
  std::vector<Sensitivity> sensitivities;
  for (const std::optional<Sensitivity>& sensitivity : tried) {
    if (sensitivity) sensitivities.push_back(*sensitivity);
  }
  std::ranges::stable_sort(sensitivities, std::greater<>(), &Sensitivity::gain);
  return sensitivities;
}

}  // namespace rehearse
