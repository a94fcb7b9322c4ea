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
  Score promise{};
};

struct Expansion {
  std::vector<Branch> branches;
  std::optional<Job> simulated;
  Seconds step_time;
  PlanOrder order{};
  SearchCounts counts;
};

/// The choices of a search and their bounds, each made only when the search gets that far.
class PlanTree {
 public:
  PlanTree(const SearchTree& tree, const Ranking& ranking, SiblingSimulators& siblings)
      : tree_(tree), ranking_(ranking), siblings_(siblings), roots_(ranking.roots().size()) {}

  /// Nothing where the ranking could take none of its plans.
  [[nodiscard]] std::optional<Score> promise_of(const Branch& branch) const;
  /// Different branches may be visited at once.
  Expansion visit(const Branch& branch);
  /// Throws `InputError` where there are too many plans to simulate them all.
  void check_exhaustible();

 private:
  struct OpenRoot {
    std::unique_ptr<Simulator> simulator;
    std::unique_ptr<StrategySpace> space;
    Job job;
  };

  void open(std::size_t root);
  void expand(const Branch& branch, const OpenRoot& root, Job job, Expansion& expansion) const;
  void add_children(const Branch& parent, Level level, std::vector<Job> jobs,
                    Expansion& expansion) const;

  const SearchTree& tree_;
  const Ranking& ranking_;
  SiblingSimulators& siblings_;
  std::vector<OpenRoot> roots_;
};

}  // namespace rehearse
