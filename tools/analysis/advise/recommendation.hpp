#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/advise/remedies.hpp"
#include "tools/analysis/advise/suggestions.hpp"

namespace rehearse {
/// The best value is the fastest plan within this factor of the least cost.
inline constexpr double kBestValuePremium = 1.25;

/// Why a plan is shown beside the recommended one.
enum class Merit : std::uint8_t {
  fastest,
  priced,
  best_value,
  cheapest,
  about_as_fast,
  tight,
  without_reducers,
  on_gpus,
  on_nvidia,
  ported
};
constexpr auto names_of(Merit /*tag*/) {
  return spelled("fastest", "priced", "best_value", "cheapest", "about_as_fast", "tight",
                 "without_reducers", "on_gpus", "on_nvidia", "ported");
}

struct RunnerUp {
  Merit merit;
  Result plan;
};

struct PlanToLaunch {
  /// Absent where no real software has a plan within the limits.
  std::optional<Result> plan;
  Readiness readiness = Readiness::exported;
  std::optional<Count> max_devices;
  std::vector<RunnerUp> others;
  std::vector<Suggestion> also_try;
  SearchCounts counts;
  /// Without a plan: the one that there would be without the budget and the deadline.
  std::optional<Result> nearest{};
  /// For a tight plan: the smallest changes that make it safe.
  std::vector<Remedy> safe_if{};
  /// How much better the plan could be, where a time limit cut its search short.
  double gap = 0;
};

PlanToLaunch plan_to_launch(const Scenario& scenario, const ChoiceOptions& options,
                            const Context& context);

}  // namespace rehearse
