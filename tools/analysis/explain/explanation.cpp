#include "tools/analysis/explain/explanation.hpp"

#include <algorithm>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

Result result_to_explain(const Scenario& scenario, Objective objective, const Context& context) {
  if (scenario.workload && scenario.cluster) return plan_on_cluster(scenario, context);
  std::optional<Result> plan =
      best_or_nearest(search(scenario, {objective}, context), scenario, context);
  if (!plan)
    scenario.refuse({"workload", "no hardware within the limits can run this workload",
                     "`rehearse advise` says why"});
  plan->notes.mention(NoteKind::cluster,
                      "no `cluster` is given, so this is the plan that `advise` finds");
  return *plan;
}

/// Where `explain` chose the plan, a change that helps makes it choose again, and that is what
/// counts.
std::vector<Trial> strategy_trials(const Scenario& scenario, const Result& result,
                                   Objective objective, const Context& context) {
  const bool is_described = scenario.cluster && scenario.describes_strategy;
  const Job& job = result.job;
  const Scenario described = is_described ? scenario : scenario_of(job, context.catalog);
  const std::vector<Change> changes = nearby_strategies(described, job, context.coefficients);
  std::vector<std::optional<Trial>> tried(changes.size());
  context.host.for_each(changes.size(), [&](std::size_t index) {
    const Change& change = changes[index];
    try {
      Trial trial{
          change.text(),
          {},
          described_job(change.applied_to(described, context.catalog), context.coefficients)};
      const Strategy& its = trial.job.strategy;
      trial.rebalances =
          !its.layers_per_stage.empty() && its.layers_per_stage != job.strategy.layers_per_stage &&
          its.pipeline == job.strategy.pipeline && its.schedule == job.strategy.schedule;
      const auto helps = [](const Sensitivity& found) {
        return found.gain >= kLeastGain && found.fits && found.supported;
      };
      if (!is_described && std::ranges::any_of(sensitivities_of(result, {trial}, context), helps))
        trial.job =
            result_to_explain(change.applied_to(scenario, context.catalog), objective, context).job;
      tried[index] = std::move(trial);
    } catch (const InputError&) {
      // It is no legal strategy.
    }
  });
  std::vector<Trial> trials;
  for (std::optional<Trial>& trial : tried) {
    if (trial) trials.push_back(std::move(*trial));
  }
  return trials;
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

std::optional<Diagnosis> gap_of(const Scenario& scenario, const Result& result,
                                const Context& context) {
  if (!result.is_measured && !(scenario.cluster && scenario.measured.time)) return std::nullopt;
  Coefficients plain = context.coefficients;
  plain.set_measurements(nullptr, true);
  MeasuredRun run{{}, scenario};
  run.scenario.workload = result.job.workload;
  run.scenario.cluster = result.job.cluster;
  run.scenario.measured.time = scenario.measured.time.value_or(result.step_time);
  Diagnosis gap{run, *run.measured().time};
  gap.predicted = predict(result.job, {context.catalog, plain, context.host});
  gap.suspects = suspects_for_gap(run, *gap.predicted);
  return gap;
}

}  // namespace

Explanation explain(const Scenario& scenario, Objective objective, const Context& context) {
  const Result result = result_to_explain(scenario, objective, context);
  std::vector<Trial> trials = resource_trials(result.job);
  std::ranges::move(strategy_trials(scenario, result, objective, context),
                    std::back_inserter(trials));
  std::vector<Sensitivity> sensitivities = sensitivities_of(result, trials, context);
  const Bottleneck bottleneck = bottleneck_of(result, sensitivities);
  if (const auto pair = limiting_pair(result, sensitivities, context)) {
    sensitivities.push_back(*pair);
    std::ranges::stable_sort(sensitivities, std::greater<>(), &Sensitivity::gain);
  }
  return {result,
          bottleneck,
          estimates_of(result),
          sensitivities,
          result.memory.fits() || !scenario.cluster ? std::vector<Remedy>{}
                                                    : remedies_for(scenario, result, context),
          gap_of(scenario, result, context)};
}

}  // namespace rehearse
