#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/advise/suggestions.hpp"

namespace rehearse {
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
  ported
};
constexpr auto names_of(Merit /*tag*/) {
  return spelled("fastest", "priced", "best_value", "cheapest", "about_as_fast", "tight",
                 "without_reducers", "on_gpus", "ported");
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
};

PlanToLaunch plan_to_launch(const Scenario& scenario, const ChoiceOptions& options,
                            const Context& context);

}  // namespace rehearse
