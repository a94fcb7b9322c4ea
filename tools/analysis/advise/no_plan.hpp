#pragma once

#include "tools/analysis/advise/remedies.hpp"
#include "tools/analysis/advise/search.hpp"

namespace rehearse {

/// Why a search found nothing, and what would change that.
struct NoPlan {
  Obstacle obstacle = Obstacle::none;
  /// The plans that come nearest to the limits, or to fitting.
  std::vector<Result> near_misses{};
  /// The smallest change of each kind after which `advise` has a plan.
  std::vector<Remedy> remedies{};
  /// What would meet the limits as they are, and does not compete unasked.
  bool has_tight_plan = false;
  bool has_ported_plan = false;
  bool has_longer_plan = false;
};

/// Throws `InputError` where the pinned keys allow no strategy at all.
NoPlan why_no_plan(const SearchResult& found, const Scenario& scenario, Objective objective,
                   const Context& context);

}  // namespace rehearse
