#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tools/analysis/advise/branch_and_bound.hpp"
#include "tools/analysis/advise/offers.hpp"
#include "tools/analysis/advise/software.hpp"
#include "tools/analysis/predict/context.hpp"

namespace rehearse {

/// The deadline that a search of the catalog assumes, and what it stretches to where no plan meets
/// it.
inline constexpr Seconds kLongRun = 90 * kDay;
inline constexpr Seconds kLongestRun = 365 * kDay;

/// Which plans compete. It is decided before the budget and the deadline, which only filter.
struct Eligible {
  OwnCode own_code = OwnCode::none;
  Fit fit = Fit::safe;
};
inline constexpr Eligible kAnyStrategy{OwnCode::framework, Fit::tight};

struct SearchOptions {
  Objective objective = Objective::value;
  std::size_t top = 1;
  /// Simulates every plan that fits. The answer is the same.
  bool exhaustive = false;
  Parts parts = Parts::whole;
  HardwareFilter only{};
  /// Keeps to the plans that it takes.
  std::optional<Target> target{};
  /// Absent for the first that has a plan: safe before tight, and then the least code to write.
  std::optional<Eligible> eligible{};
  /// It also finds the frontier, the best by each objective and these goals, and shows its
  /// progress.
  bool is_survey = false;
  std::vector<Goal> also{};
  /// Without it, and with `eligible`, a search that has no plan does not find out why.
  bool finds_obstacle = true;
  /// Without it, such a search does not look for the nearest plan.
  bool finds_nearest = true;
  /// Those of an earlier search of the same catalog for the same workload, in place of new ones.
  const Offers* offers = nullptr;
};

inline SearchOptions as_advised(Objective objective) {
  return {.objective = objective, .parts = Parts::useful};
}

/// Why there is no plan. `limits` stands for the budget and the deadline, or for both together.
enum class Obstacle : std::uint8_t {
  none,
  hardware,
  memory,
  software,
  length,
  limits,
  deadline,
  budget
};
constexpr auto names_of(Obstacle /*tag*/) {
  return spelled("none", "hardware", "memory", "software", "length", "limits", "deadline",
                 "budget");
}

struct SearchResult {
  /// Null where no software has a plan.
  std::unique_ptr<Ranking> ranking{};
  /// By the objective, the recommended one first.
  std::vector<const RankedPlan*> plans{};
  /// On a given cluster, value is time.
  Objective objective = Objective::value;
  /// The one that held, which may be assumed.
  std::optional<Seconds> deadline{};
  Eligible eligible{};
  /// The hardware that leads by default.
  HardwareFilter usual{};
  std::optional<Count> max_devices{};
  Offers offers{};
  Obstacle obstacle = Obstacle::none;
  /// With an obstacle other than hardware or memory: the fastest plan but for it.
  std::optional<Job> nearest{};
  SearchCounts counts{};
  /// How much better the first plan could be, where a time limit cut the search short.
  double gap = 0;

  /// For a goal that was searched for; null where it has no plan.
  [[nodiscard]] const RankedPlan* best(const Goal& goal) const;
  /// The best by time or by cost that no plan of the frontier beats on both.
  [[nodiscard]] const RankedPlan* unbeaten(Objective objective) const;
};

/// Throws `InputError` for a lone collective, and for what is too large to search.
SearchResult search(const Scenario& scenario, const SearchOptions& options, const Context& context);

/// Each layer adds ways to cut a pipeline, and each drawn link slows every simulation.
std::optional<ValidationError> too_large_to_search(const Scenario& scenario);

}  // namespace rehearse
