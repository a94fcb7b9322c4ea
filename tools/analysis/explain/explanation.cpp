#include "tools/analysis/explain/explanation.hpp"

#include <algorithm>

#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

Result result_to_explain(const Scenario& scenario, const Means& means) {
  if (scenario.workload && scenario.cluster) return predict_training(scenario, means.coefficients);
  const Shortlist list = shortlist(scenario, SearchOptions().for_one(), means);
  if (list.best_or_nearest() == nullptr) {
    scenario.refuse({"workload", "no hardware within the limits can run this workload",
                     "`rehearse advise` says why"});
  }
  Result result = *list.best_or_nearest();
  result.assumptions.emplace_back("no `cluster` is given, so this is the plan that `advise` finds");
  return result;
}

}  // namespace

Explanation explain(const Scenario& scenario, const Means& means) {
  const Result result = result_to_explain(scenario, means);
  std::vector<Trial> trials = resource_trials(result.job);
  std::ranges::move(strategy_trials(result.job, means.coefficients), std::back_inserter(trials));
  const std::vector<Lever> levers = levers_of(result, trials, means);
  return {
      result, bottleneck_of(result, levers), estimates_of(result), levers,
      result.memory.fits() ? std::vector<Remedy>{} : remedies_for(result.job, means.coefficients)};
}

}  // namespace rehearse
