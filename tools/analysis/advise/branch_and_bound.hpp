#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "models/training/simulator.hpp"
#include "tools/analysis/advise/offers.hpp"
#include "tools/analysis/advise/strategy_space.hpp"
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

/// A place in the order of enumeration, which settles exact ties: the root, then the index among
/// its siblings at each level.
using PlanOrder = std::array<std::uint32_t, 8>;

/// One workload on one offer: the root of a tree of plans.
struct SearchRoot {
  std::shared_ptr<const Workload> workload;
  Offer offer;
  SpaceRules rules{};
  /// No plan of it has a shorter step.
  Seconds bound{};
};

/// What is known of all the plans below one branch.
struct Prospect {
  Seconds bound;
  PlanOrder order;
  /// Null at a root. Keys that are still to be chosen are at their defaults.
  const Strategy* strategy;
  /// Only recomputation and offload may be left.
  bool has_layout;
};

/// What a search is after. It is asked from several threads, and changed only between waves.
class Ranking {
 public:
  Ranking() = default;
  Ranking(const Ranking&) = delete;
  Ranking& operator=(const Ranking&) = delete;
  virtual ~Ranking() = default;

  [[nodiscard]] virtual bool could_matter(const Prospect& prospect) const = 0;
  virtual void enter(Job job, Seconds step_time, const PlanOrder& order) = 0;
  /// No plan still to come is faster than this.
  virtual void settle(Seconds step_time) = 0;
  /// Its job is null until a plan is accepted.
  [[nodiscard]] virtual BestSoFar best_so_far() const = 0;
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
  std::map<std::tuple<const Workload*, std::string, double>, std::unique_ptr<Simulator>>
      simulators_;
};

struct SearchTree {
  std::vector<SearchRoot> roots;
  StrategyRequest pinned;
  /// Simulates every plan that fits.
  bool exhaustive = false;
  /// From then on, the search stops as soon as it has a plan.
  std::optional<Deadline> deadline{};
  /// False where it may stop without one.
  bool needs_plan = true;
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
