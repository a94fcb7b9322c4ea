#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "models/training/simulator.hpp"
#include "tools/analysis/advise/ranking.hpp"
#include "tools/io/host.hpp"

namespace rehearse {
struct SearchCounts {
  /// Plans, or sets of plans with the same degrees, that were bounded; and plans that were
  /// simulated.
  Count candidates = 0;
  Count simulated = 0;
  /// False where a time limit cut a search short.
  bool complete = true;

  SearchCounts& operator+=(const SearchCounts& more) {
    candidates += more.candidates;
    simulated += more.simulated;
    complete = complete && more.complete;
    return *this;
  }
};

/// One simulator for each workload and device, whose layer costs all clusters of that device share.
class SiblingSimulators {
 public:
  explicit SiblingSimulators(const Coefficients& coefficients) : coefficients_(coefficients) {}
  const Simulator& of(const std::shared_ptr<const Workload>& workload,
                      const std::shared_ptr<const Cluster>& cluster);

 private:
  const Coefficients& coefficients_;
  std::mutex lock_;
  std::map<std::tuple<const Workload*, std::string>, std::unique_ptr<Simulator>> simulators_;
};

struct SearchTree {
  StrategyRequest pinned;
  Acceptance takes;
  /// Simulates every plan that fits.
  bool exhaustive = false;
  /// From then on, the search stops as soon as it has a plan.
  std::optional<Deadline> deadline{};
  /// Its best plan so far is that of the whole command.
  bool shows_best = false;
};

struct SearchEnd {
  SearchCounts counts;
  /// For each root, the least step time that was left unsearched; empty for a complete search.
  std::vector<Seconds> open_bounds{};
};

/// Best-first over the levels of `PlanTree`. Work is handed out in waves that do not
/// depend on the number of threads, and so neither does anything in the outcome.
SearchEnd branch_and_bound(const SearchTree& tree, Ranking& ranking, SiblingSimulators& siblings,
                           const Host& host);

}  // namespace rehearse
