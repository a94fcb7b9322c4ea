#pragma once

#include <functional>

#include "tools/advise/offers.hpp"
#include "tools/advise/standings.hpp"
#include "tools/workers.hpp"

namespace rehearse {

struct SearchCounts {
  /// Plans and whole families of plans that were bounded, and plans that were simulated.
  Count candidates = 0;
  Count simulated = 0;
};

struct SearchOptions {
  Objective objective = Objective::time;
  std::size_t top = 5;
  /// Simulates every plan that fits. The answer is the same.
  bool exhaustive = false;
  std::function<void(const SearchCounts&)> on_progress{};
};

struct SearchOutcome {
  Standings standings;
  SearchCounts counts;
};

/// Best-first branch and bound over offers, families and plans. Work is handed out in waves that
/// do not depend on the number of threads, and so neither does anything in the outcome.
SearchOutcome search(const Scenario& scenario, const std::vector<Offer>& offers,
                     const SearchOptions& options, const Coefficients& coefficients,
                     Workers& workers);

}  // namespace rehearse
