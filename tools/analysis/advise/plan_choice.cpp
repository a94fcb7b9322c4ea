#include "tools/analysis/advise/plan_choice.hpp"

#include <algorithm>

#include "tools/analysis/advise/shortlist.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/io/scenario/validation.hpp"

namespace rehearse {
PlanChoice::PlanChoice(const Scenario& scenario, const ChoiceOptions& options,
                       const Context& context)
    : max_devices(scenario.limits.max_devices) {
  require_searchable(scenario);
  const auto finds = [&](Fit fit, Readiness readiness) {
    rules = {fit, readiness, options.target, options.exhaustive, options.deadline};
    plans = std::make_unique<LaunchablePlans>(scenario, max_devices, rules, context);
    chosen = plans->best(options.objective, options.only);
    counts += plans->counts();
    return chosen != nullptr;
  };
  const bool assumes_limit = !scenario.cluster && !max_devices;
  if (assumes_limit) {
    max_devices = kUsualMaxDevices;
    for (const auto& [accelerator, most] : scenario.limits.quota)
      max_devices = std::max(*max_devices, most);
  }
  if (finds(Fit::safe, Readiness::exported)) return;
  if (assumes_limit) {
    // Where the model barely fits the most devices that are usual, it gets more.
    const Shortlist open = shortlist(scenario, SearchOptions().for_one(options.only), context);
    if (open.assumed_max_devices > max_devices ||
        (!open.plans.empty() && open.plans.front().memory.fit() != Fit::safe)) {
      max_devices = std::max(*max_devices, 2 * *open.assumed_max_devices);
      if (finds(Fit::safe, Readiness::exported)) return;
    }
  }
  const bool is_for_software = options.target && !is_launcher(*options.target);
  for (const Fit fit : {Fit::safe, Fit::tight}) {
    if (fit == Fit::tight && finds(fit, Readiness::exported)) return;
    if (is_for_software) continue;
    if (!scenario.workload->names_framework && finds(fit, Readiness::needs_model)) return;
    if (finds(fit, Readiness::needs_program)) return;
  }
}

std::optional<Result> chosen_plan(const Scenario& scenario, const ChoiceOptions& options,
                                  const Context& context) {
  if (!scenario.workload) return std::nullopt;
  const PlanChoice choice(scenario, options, context);
  return choice.chosen != nullptr ? std::optional(predict(choice.chosen->plan->job, context))
                                  : std::nullopt;
}

Result plan_on_cluster(const Scenario& scenario, const Context& context, bool fold) {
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
  std::optional<Result> plan = chosen_plan(scenario, {}, context);
  if (!plan && scenario.document->find("limits") != nullptr) {
    settled.limits = {};
    plan = chosen_plan(settled, {}, context);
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
