#pragma once

#include "tools/analysis/advise/branch_and_bound.hpp"

namespace rehearse {

/// From the coarsest to the finest. A visit makes the next choice, or finds a tighter bound.
enum class Level : std::uint8_t {
  root,
  split,
  degrees,
  parallelism,
  schedule,
  /// Bounded with the memory savings that even its most frugal sharding needs.
  fitted_schedule,
  layout,
  offloaded_layout,
  plan,
  followed_plan,
  laid_out_plan
};
inline constexpr std::size_t kLevels = static_cast<std::size_t>(Level::laid_out_plan) + 1;

struct LevelTraits {
  /// Where its choice stands in a `PlanOrder`; zero for a level that makes none.
  std::size_t place;
  /// About what a visit costs.
  int weight;
};

constexpr LevelTraits traits_of(Level level) {
  constexpr auto kTraits = std::to_array<LevelTraits>(
      {{0, 2}, {1, 4}, {2, 1}, {3, 1}, {4, 1}, {0, 1}, {5, 1}, {6, 1}, {7, 1}, {0, 4}, {0, 8}});
  static_assert(kTraits.size() == kLevels);
  return kTraits[static_cast<std::size_t>(level)];
}

struct Branch {
  /// No plan below it has a shorter step.
  Seconds bound;
  Level level;
  PlanOrder order;
  std::unique_ptr<Strategy> strategy;
  Promise promise{};
};

struct Expansion {
  std::vector<std::unique_ptr<Branch>> branches;
  std::unique_ptr<Job> simulated;
  Seconds step_time;
  PlanOrder order{};
  SearchCounts counts;
};

/// The choices of a search and their bounds, each made only when the search gets that far.
class PlanTree {
 public:
  PlanTree(const SearchTree& tree, const Ranking& ranking, SiblingSimulators& siblings)
      : tree_(tree), ranking_(ranking), siblings_(siblings), roots_(ranking.roots().size()) {}

  /// The branch of a root; null where the ranking could take none of its plans.
  [[nodiscard]] std::unique_ptr<Branch> trunk(std::uint32_t root) const;
  /// Whether it still could.
  [[nodiscard]] bool is_wanted(const Branch& branch) const;
  /// Different branches may be visited at once.
  Expansion visit(const Branch& branch);
  /// Throws `InputError` where there are too many plans to simulate them all.
  void check_exhaustible();

 private:
  struct OpenRoot {
    OpenRoot(const Simulator& sibling, const SearchRoot& root, const StrategyRequest& pinned)
        : simulator(sibling, root.cluster),
          space(simulator, pinned, root.rules),
          job(simulator.job(pinned)) {}

    Simulator simulator;
    StrategySpace space;
    Job job;
  };

  void open(std::size_t root);
  /// Sets the promise of a branch with that strategy, whose run takes at least this long.
  [[nodiscard]] bool settle(Branch& branch, const Strategy* strategy, Seconds time) const;
  void expand(const Branch& branch, const OpenRoot& root, Job job, Expansion& expansion) const;
  void add_children(const Branch& parent, Level level, std::vector<Job> jobs,
                    Expansion& expansion) const;

  const SearchTree& tree_;
  const Ranking& ranking_;
  SiblingSimulators& siblings_;
  /// Null until a root is visited.
  std::vector<std::unique_ptr<const OpenRoot>> roots_;
};

}  // namespace rehearse
