#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tools/analysis/advise/branch_and_bound.hpp"
#include "tools/io/scenario/limits.hpp"

namespace rehearse {
/// Times within these factors are too close to call: half and a quarter of the usual 80% range.
/// Errors mostly cancel between plans of one framework on the same machines, but for plain data
/// parallelism, which moves and updates its state otherwise than all the rest.
inline constexpr double kTie = 1.10;
inline constexpr double kTieOfLikePlans = 1.05;

/// How much there is to set up, tune and debug. Plain data parallelism is zero.
int complexity_of(const Strategy& strategy);
/// With start-up, checkpoints and failures; one step where the workload has no length.
Seconds whole_time(const Job& job, const ModelFacts& facts, Seconds step_time);

struct RankedPlan {
  Job job;
  Seconds step_time;
  Seconds time;
  int complexity = 0;
  PlanOrder order{};
};

/// Finds, on one cluster, the simplest plan that ties with the fastest. Each root is a framework.
class SimplestPlan : public Ranking {
 public:
  struct Software {
    /// Any job of it, for what its checkpoints hold.
    Job job;
    /// Added to that of each plan.
    int complexity;
    /// The last word on a plan.
    std::function<bool(const Job&)> takes;
  };

  /// It gives up once no plan can take less than `cutoff` in all.
  SimplestPlan(std::vector<Software> software, const ModelFacts& facts, const Limits& limits,
               Seconds cutoff);

  [[nodiscard]] bool could_matter(const Prospect& prospect) const override;
  void enter(Job job, Seconds step_time, const PlanOrder& order) override;
  void settle(Seconds step_time) override;
  [[nodiscard]] BestSoFar best_so_far() const override {
    return fastest() != nullptr ? BestSoFar{&fastest()->job, fastest()->step_time} : BestSoFar{};
  }

  /// Both are null where no plan is within the cutoff.
  [[nodiscard]] const RankedPlan* fastest() const;
  [[nodiscard]] const RankedPlan* simplest() const;

 private:
  [[nodiscard]] bool ties(Seconds time, const PlanOrder& order, int complexity) const;

  std::vector<Software> software_;
  const ModelFacts& facts_;
  const Limits& limits_;
  std::optional<DollarsPerSecond> price_;
  Seconds cutoff_;
  /// The fastest first.
  std::vector<RankedPlan> plans_;
  /// Set once no faster plan can come.
  std::optional<RankedPlan> leader_;
  bool gave_up_ = false;
};

}  // namespace rehearse
