#pragma once

#include "models/training/result.hpp"
#include "tools/analysis/advise/search.hpp"
#include "tools/analysis/predict/context.hpp"

namespace rehearse {

inline constexpr Count kUsualMaxDevices = 256;

struct Shortlist {
  Objective objective = Objective::time;
  std::vector<Result> plans;
  std::vector<Result> frontier;
  /// Hardware that the workload rules out before speed counts.
  std::vector<Rejection> rejected;
  /// With no plans: the ones that come nearest to the limits, or to fitting.
  std::vector<Result> near_misses;
  /// Set when the scenario gave none.
  std::optional<Count> assumed_max_devices;
  SearchCounts counts;
  /// As in `SearchOutcome`; infinite where nothing is known.
  double gap = 0;

  /// The best plan, else the nearest miss; null where no hardware can run the workload.
  [[nodiscard]] const Result* best_or_nearest() const {
    if (!plans.empty()) return &plans.front();
    return near_misses.empty() ? nullptr : &near_misses.front();
  }
};

/// Throws `InputError` where the pinned keys allow no strategy at all.
Shortlist shortlist(const Scenario& scenario, const SearchOptions& options, const Context& context);

/// Each layer adds ways to cut a pipeline, and each drawn link slows every simulation.
std::optional<ValidationError> too_large_to_search(const Scenario& scenario);

/// Throws `InputError` for a lone collective, and for what is too large to search.
void require_searchable(const Scenario& scenario);

}  // namespace rehearse
