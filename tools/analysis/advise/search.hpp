#pragma once

#include <functional>

#include "tools/analysis/advise/branch_and_bound.hpp"
#include "tools/analysis/advise/offers.hpp"
#include "tools/analysis/advise/pareto_set.hpp"
#include "tools/io/host.hpp"

namespace rehearse {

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
  /// From then on, the search stops as soon as it has a plan.
  std::optional<Deadline> deadline{};
  /// Reports its best plan with its progress.
  bool shows_best = false;

  /// The same, for the one best plan.
  [[nodiscard]] SearchOptions for_one(std::function<bool(const Cluster&)> among = {}) const {
    return {objective, 1, exhaustive, false, std::move(among)};
  }
};

struct SearchOutcome {
  ParetoSet pareto;
  SearchCounts counts;
  /// How much better than the first plan the best could be; zero for a complete search.
  double gap = 0;
};

/// The best plans by the time and the cost of their steps.
SearchOutcome search(const Scenario& scenario, const std::vector<Offer>& offers,
                     const SearchOptions& options, const Coefficients& coefficients,
                     const Host& host);

}  // namespace rehearse
