#pragma once

#include "tools/advise/remedies.hpp"
#include "tools/advise/search.hpp"

namespace rehearse {

struct Advice {
  Objective objective = Objective::time;
  std::vector<Result> plans;
  std::vector<Result> frontier;
  std::optional<Result> cheapest;
  /// The fastest that costs at most 1.25 times the cheapest.
  std::optional<Result> best_value;
  std::vector<Rejection> rejected;
  /// With no plans: the ones that come nearest to the limits, or to fitting.
  std::vector<Result> near_misses;
  std::vector<Remedy> remedies;
  /// Set when the scenario gave none.
  std::optional<Count> assumed_max_devices;
  SearchCounts counts;
};

/// Whether the model cannot tell a plan from the best by the objective. Errors on the same
/// accelerator mostly cancel, so that such plans tie within a quarter of their range, others within
/// half.
bool is_tied(const Result& plan, const Result& best, Objective objective);

/// Throws `InputError` where the pinned keys allow no strategy at all.
Advice advise(const Scenario& scenario, const Catalog& catalog, const Coefficients& coefficients,
              const SearchOptions& options, Workers& workers);

}  // namespace rehearse
