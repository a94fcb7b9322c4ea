#pragma once

#include <functional>

#include "tools/analysis/advise/offers.hpp"
#include "tools/analysis/advise/pareto_set.hpp"
#include "tools/io/host.hpp"

namespace rehearse {

struct SearchCounts {
  /// Plans, or sets of plans with the same degrees, that were bounded; and plans that were
  /// simulated.
  Count candidates = 0;
  Count simulated = 0;

  SearchCounts& operator+=(const SearchCounts& more) {
    candidates += more.candidates;
    simulated += more.simulated;
    return *this;
  }
};

struct SearchOptions {
  Objective objective = Objective::time;
  std::size_t top = 5;
  /// Simulates every plan that fits. The answer is the same.
  bool exhaustive = false;

  /// Without it, the search ends once the best plans are known.
  bool frontier = true;
  /// Keeps the search to some of the hardware.
  std::function<bool(const Cluster&)> only{};
  /// Holds the whole run to the budget and the deadline, and not its steps alone.
  bool counts_overheads = false;

  /// The same, for the one best plan.
  [[nodiscard]] SearchOptions for_one(std::function<bool(const Cluster&)> among = {}) const {
    return {objective, 1, exhaustive, false, std::move(among)};
  }
};

struct SearchOutcome {
  ParetoSet pareto;
  SearchCounts counts;
};

/// Best-first branch and bound over offers, parallelisms and plans. Work is handed out in waves
/// that do not depend on the number of threads, and so neither does anything in the outcome.
SearchOutcome search(const Scenario& scenario, const std::vector<Offer>& offers,
                     const SearchOptions& options, const Coefficients& coefficients,
                     const Host& host);

}  // namespace rehearse
