#pragma once

#include <memory>
#include <optional>

#include "models/training/result.hpp"
#include "tools/analysis/advise/launchable_plans.hpp"

namespace rehearse {
struct ChoiceOptions {
  Objective objective = Objective::time;
  HardwareFilter only{};
  std::optional<Target> target{};
  bool exhaustive = false;
  std::optional<Deadline> deadline{};
};

/// The one plan that every command takes for a scenario with open keys: safe before tight, and then
/// the one that leaves least to write.
struct PlanChoice {
  PlanChoice(const Scenario& scenario, const ChoiceOptions& options, const Context& context);

  /// Those that it was chosen from.
  std::unique_ptr<LaunchablePlans> plans;
  LaunchRules rules;
  /// Null where no real software has a plan within the limits.
  const LaunchablePlans::Entry* chosen = nullptr;
  std::optional<Count> max_devices;
  SearchCounts counts;
};

std::optional<Result> chosen_plan(const Scenario& scenario, const ChoiceOptions& options,
                                  const Context& context);
/// For a scenario with a cluster: the job that its `strategy` describes, and without one, the
/// chosen plan. Throws `InputError` as `predict_training` does.
Result plan_on_cluster(const Scenario& scenario, const Context& context, bool fold = true);

}  // namespace rehearse
