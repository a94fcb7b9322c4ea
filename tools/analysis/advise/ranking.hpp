#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "models/training/whole_run.hpp"
#include "tools/analysis/advise/objective.hpp"
#include "tools/analysis/advise/strategy_space.hpp"
#include "tools/io/scenario/limits.hpp"

namespace rehearse {

/// An empty one allows all hardware.
using HardwareFilter = std::function<bool(const Cluster&)>;

/// A place in the order of enumeration, which settles exact ties: the root, then the index among
/// its siblings at each level.
using PlanOrder = std::array<std::uint32_t, 8>;

/// One software on one offer: the root of a tree of plans.
struct SearchRoot {
  std::shared_ptr<const Workload> workload;
  std::shared_ptr<const Cluster> cluster;
  /// With a strategy of defaults.
  RunModel run;
  /// Places in the search's lists.
  std::size_t offer;
  std::size_t software;
  SpaceRules rules;
  /// No plan of it has a shorter step.
  Seconds bound;
  /// Whether the job would run in this software anyway.
  bool is_usual = true;
  bool needs_port = false;
  /// The workload has run in this software on such devices.
  bool is_measured = false;
};

/// The last word on a plan. It is asked from several threads.
using Acceptance = std::function<bool(const SearchRoot&, const Job&)>;

/// The best `count` plans by an objective, on part of the hardware.
struct Goal {
  Objective objective;
  HardwareFilter among{};
  std::size_t count = 1;
};

struct RankedPlan {
  Job job;
  Seconds step_time;
  /// Of the whole run, or of a step where the workload has no length; and with its handicap.
  Seconds time;
  Seconds ranked_time;
  std::optional<Rent> rent;
  PlanOrder order;

  [[nodiscard]] std::optional<Dollars> cost() const {
    return rent ? std::optional(rent->cost_of(time)) : std::nullopt;
  }
};

/// The best that a plan within some bound can be.
struct Promise {
  Seconds time{};
  Seconds ranked_time{};
  /// By the first goal.
  Score score{};
};

struct RankingRules {
  /// The search is led by the first.
  std::vector<Goal> goals;
  Limits limits;
  bool keeps_frontier = false;
  /// One plan is kept for each offer or, with this, for each set of its degrees.
  bool by_degrees = false;
  bool has_handicaps = true;
  /// Every offer counts as this many, since nothing is saved by leaving some idle.
  std::optional<Count> devices_at_hand{};
};

/// The best plans so far. It is asked from several threads, and changed only between waves.
class Ranking {
 public:
  Ranking(std::vector<SearchRoot> roots, RankingRules rules, const ModelFacts& facts);

  [[nodiscard]] const std::vector<SearchRoot>& roots() const { return roots_; }
  /// The time of the run, with a root's bound on its step.
  [[nodiscard]] Seconds time_of(std::size_t root, Seconds step_time) const;
  /// Nothing if no goal could want a plan that takes this long. `strategy` may be null, and has the
  /// keys that are still to be chosen at their defaults.
  [[nodiscard]] std::optional<Promise> promise_of(Seconds time, const PlanOrder& order,
                                                  const Strategy* strategy, bool has_layout) const;
  /// `layout` is null until it is chosen.
  [[nodiscard]] bool is_wanted(const Promise& promise, const PlanOrder& order,
                               const Strategy* layout) const;
  void enter(Job job, Seconds step_time, const PlanOrder& order, const Acceptance& takes);

  /// The best for the first goal; null until there is one.
  [[nodiscard]] const RankedPlan* leader() const;
  /// Exact for a goal of the rules.
  [[nodiscard]] std::vector<const RankedPlan*> best(const Goal& goal) const;
  /// The plans with a price that no other beats on both time and cost, from the fastest on.
  [[nodiscard]] std::vector<const RankedPlan*> frontier() const;
  /// How much better by the first goal than `plan` one could be, given a bound for each root.
  [[nodiscard]] double gap_of(const RankedPlan& plan,
                              const std::vector<Seconds>& open_bounds) const;

 private:
  /// Plans with the same slot compete for one place.
  using Slot = std::array<Count, 8>;
  struct Place {
    Score score;
    PlanOrder order;
    const RankedPlan* plan;
  };
  struct OfferTerms {
    Scoring scoring;
    bool is_small;
    /// The goals that its hardware counts for.
    std::vector<std::size_t> goals{};
  };

  [[nodiscard]] const OfferTerms& terms_of(std::size_t root) const {
    return *terms_[roots_[root].offer];
  }
  [[nodiscard]] Seconds ranked(Seconds time, std::size_t root, const Strategy* strategy) const;
  [[nodiscard]] Slot slot_of(std::size_t root, const Strategy* strategy) const;

  std::vector<SearchRoot> roots_;
  RankingRules rules_;
  ModelFacts facts_;
  bool has_measured_;
  /// By offer; nothing for one without a root.
  std::vector<std::optional<OfferTerms>> terms_;
  std::map<Slot, RankedPlan> holders_;
  /// For each goal, the best first.
  std::vector<std::vector<Place>> places_;
  std::vector<const RankedPlan*> frontier_;
};

}  // namespace rehearse
