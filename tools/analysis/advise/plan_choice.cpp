#include "tools/analysis/advise/plan_choice.hpp"

#include <algorithm>

#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

double overflow(const MemoryReport& memory) {
  double worst = 0;
  for (const Occupancy& part : {memory.device, memory.host, memory.server}) {
    if (part.capacity) worst = std::max(worst, part.needed / *part.capacity);
  }
  return worst;
}

/// The legal plan that overflows its memory least.
Job nearest_to_fitting(const Scenario& scenario, const std::vector<Offer>& offers,
                       const Coefficients& coefficients) {
  SiblingSimulators siblings(coefficients);
  std::optional<Job> nearest;
  double least = 0;
  for (const Offer& offer : offers) {
    const Simulator simulator(siblings.of(scenario.workload, offer.cluster), offer.cluster);
    const StrategySpace space(simulator, scenario.strategy);
    for (const Job& parallelism : space.parallelisms()) {
      if (parallelism.strategy.micro_batch != scenario.strategy.micro_batch.value_or(1)) continue;
      const Job job = space.most_frugal(parallelism);
      const double its = overflow(simulator.memory(job));
      if (nearest && its >= least) continue;
      nearest = job;
      least = its;
    }
  }
  if (nearest) return *nearest;
  Job job =
      Simulator(scenario.workload, offers.back().cluster, coefficients).job(scenario.strategy);
  if (!trains(*job.workload) && !validate_strategy(job)) return job;
  ValidationError invalid = validate_strategy(job).value_or(
      ValidationError{"strategy", "", "pin fewer keys of `strategy`"});
  invalid.message = invalid.key.starts_with("workload.")
                        ? "no strategy is legal: " + invalid.message
                        : "no legal strategy has the pinned keys" +
                              (invalid.message.empty()
                                   ? ""
                                   : "; with the others at their defaults, " + invalid.message);
  scenario.refuse(invalid);
}

}  // namespace

std::optional<Result> chosen_plan(const Scenario& scenario, const SearchOptions& options,
                                  const Context& context) {
  if (!scenario.workload) return std::nullopt;
  SearchOptions only_plans = options;
  only_plans.finds_nearest = false;
  const SearchResult found = search(scenario, only_plans, context);
  if (found.plans.empty()) return std::nullopt;
  return predict(found.plans.front()->job, context);
}

std::optional<Result> best_or_nearest(const SearchResult& found, const Scenario& scenario,
                                      const Context& context) {
  if (!found.plans.empty()) return predict(found.plans.front()->job, context);
  if (found.obstacle == Obstacle::hardware) return std::nullopt;
  return predict(found.nearest
                     ? *found.nearest
                     : nearest_to_fitting(scenario, found.offers.offers, context.coefficients),
                 context);
}

Result plan_on_cluster(const Scenario& scenario, const Context& context, bool fold, Parts parts) {
  if (!scenario.cluster || scenario.describes_strategy) {
    Result described = predict_training(scenario, context, fold);
    if (!scenario.strategy.sharding || !scenario.strategy.recompute)
      described.notes.mention(
          NoteKind::strategy,
          "what `strategy` leaves out is off, where `--search` chooses it as `advise` does");
    return described;
  }
  if (too_large_to_search(scenario)) return predict_training(scenario, context, fold);
  Scenario settled = scenario;
  std::optional<Result> plan = chosen_plan(scenario, {.parts = parts}, context);
  if (!plan && scenario.document->find("limits") != nullptr) {
    settled.limits = {};
    plan = chosen_plan(settled, {.parts = parts}, context);
  }
  if (!plan) return predict_training(scenario, context, fold);
  if (!fold) {
    settled.workload = plan->job.workload;
    settled.cluster = plan->job.cluster;
    for_each_key([](const auto&, auto& pinned, const auto& value) { pinned = value; },
                 settled.strategy, plan->job.strategy);
    plan = predict_training(settled, context, fold);
  }
  plan->notes.mention(
      NoteKind::strategy,
      "the open keys of `strategy` are as `advise` recommends; `--as-given` leaves them off");
  return *plan;
}

}  // namespace rehearse
