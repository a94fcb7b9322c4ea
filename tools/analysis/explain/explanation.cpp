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
  plan->notes.mention(NoteKind::cluster,
                      "no `cluster` is given, so this is the plan that `advise` finds");
  return *plan;
}

/// Two resources that gain far more together than the two apart.
std::optional<Sensitivity> limiting_pair(const Result& result,
                                         const std::vector<Sensitivity>& alone,
                                         const Context& context) {
  const auto gain_of = [&](std::optional<Limit> resource) {
    const auto found = std::ranges::find(alone, resource, &Sensitivity::resource);
    return found == alone.end() ? 0 : std::max(0.0, found->gain);
  };
  for (const Sensitivity& pair : sensitivities_of(result, paired_trials(result.job), context)) {
    if (pair.gain >= 2 * (gain_of(pair.resource) + gain_of(pair.second_resource)) + 2 * kLeastGain)
      return pair;
  }
  return std::nullopt;
}

}  // namespace

Explanation explain(const Scenario& scenario, Objective objective, const Context& context) {
  const Result result = result_to_explain(scenario, objective, context);
  std::vector<Trial> trials = resource_trials(result.job);
  std::ranges::move(strategy_trials(result.job, context.coefficients), std::back_inserter(trials));
  std::vector<Sensitivity> sensitivities = sensitivities_of(result, trials, context);
  const Bottleneck bottleneck = bottleneck_of(result, sensitivities);
  if (const auto pair = limiting_pair(result, sensitivities, context)) {
    sensitivities.push_back(*pair);
    std::ranges::stable_sort(sensitivities, std::greater<>(), &Sensitivity::gain);
  }
  return {result, bottleneck, estimates_of(result), sensitivities,
          result.memory.fits() ? std::vector<Remedy>{} : remedies_for(result.job, context)};
}

}  // namespace rehearse
