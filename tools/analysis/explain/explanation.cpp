#include "tools/analysis/explain/explanation.hpp"

#include <algorithm>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

Result result_to_explain(const Scenario& scenario, Objective objective, const Context& context) {
  if (scenario.workload && scenario.cluster) return plan_on_cluster(scenario, context);
  std::optional<Result> plan = chosen_plan(scenario, {objective}, context);
  if (!plan) {
    const Shortlist list = shortlist(scenario, SearchOptions{objective}.for_one(), context);
    if (list.best_or_nearest() == nullptr)
      scenario.refuse({"workload", "no hardware within the limits can run this workload",
                       "`rehearse advise` says why"});
    plan = *list.best_or_nearest();
  }
  plan->assumptions.emplace_back("no `cluster` is given, so this is the plan that `advise` finds");
  return *plan;
}

}  // namespace

Explanation explain(const Scenario& scenario, Objective objective, const Context& context) {
  const Result result = result_to_explain(scenario, objective, context);
  std::vector<Trial> trials = resource_trials(result.job);
  std::ranges::move(strategy_trials(result.job, context.coefficients), std::back_inserter(trials));
  const std::vector<Sensitivity> sensitivities = sensitivities_of(result, trials, context);
  return {result, bottleneck_of(result, sensitivities), estimates_of(result), sensitivities,
          result.memory.fits() ? std::vector<Remedy>{} : remedies_for(result.job, context)};
}

}  // namespace rehearse
