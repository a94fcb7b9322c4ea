#pragma once

#include "tools/analysis/advise/advice.hpp"
#include "tools/analysis/measured/worth_trying.hpp"
#include "tools/interop/trial_script.hpp"

namespace rehearse {

struct TrialOptions {
  std::size_t plans = kTrialPlans;
  /// Zero for all that the job has.
  Count nodes = 0;
};

struct TrialCost {
  /// With start-up.
  Seconds time;
  std::optional<Dollars> cost;
};

/// A few plans, and the files that measure them.
struct TrialRun {
  /// The first is the recommended one. Each is as the trial runs it, and as the real job would.
  std::vector<Result> plans{};
  std::vector<Result> whole_plans{};
  TrialCost cost{};
  TrialFiles files{};
  /// What it does not settle.
  std::vector<std::string> caveats{};
  /// Why there are no plans.
  std::string refusal{};
  QuestionArguments arguments{};
};

TrialRun trial_of(const Scenario& scenario, Objective objective, const TrialOptions& options,
                  const Context& context);

/// Nothing unless the plan can be tried, has not been, and runs far longer than its trial.
std::optional<TrialCost> trial_worth_offering(const Result& plan);

}  // namespace rehearse
