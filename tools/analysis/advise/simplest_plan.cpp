#include "tools/analysis/advise/simplest_plan.hpp"

#include <algorithm>
#include <tuple>

#include "models/training/whole_run.hpp"

namespace rehearse {
int complexity_of(const Strategy& s) {
  int points = 0;
  const auto add = [&](bool has, int weight) { points += has ? weight : 0; };
  add(s.sharding != Sharding::none, 1);
  add(s.sharding != Sharding::none && s.shard_group < replica_count(s), 1);
  add(s.recompute != Recompute::none, 1);
  add(s.expert > 1, 1);
  add(shards_tables(s), s.embeddings == Embeddings::host ? 4 : 1);
  add(s.tensor > 1, 2);
  add(s.context > 1, 2);
  add(s.sync != Sync::all_reduce, 2);
  add(s.pipeline > 1, 3);
  add(s.pipeline > 1 && s.schedule->defers_weight_gradients, 1);
  add(s.pipeline > 1 && (s.virtual_stages > 1 || !s.layers_per_stage.empty()), 1);
  add(s.order != all_of<Axis>(), 1);
  add(offloads(s), 4);
  return points;
}

Seconds whole_time(const Job& job, const ModelFacts& facts, Seconds step_time) {
  if (step_time == Seconds{}) return step_time;
  const std::optional<WholeRun> run = whole_run_of(job, facts, step_time);
  return run ? run->time() : step_time;
}

SimplestPlan::SimplestPlan(std::vector<Software> software, const ModelFacts& facts,
                           const Limits& limits, Seconds cutoff)
    : software_(std::move(software)),
      facts_(facts),
      limits_(limits),
      price_(price_of(*software_.front().job.cluster)),
      cutoff_(cutoff) {}

bool SimplestPlan::ties(Seconds time, const PlanOrder& order, int complexity) const {
  const RankedPlan& best = plans_.front();
  return time <=
         best.time * (order[0] == best.order[0] && complexity > software_[order[0]].complexity
                          ? kTieOfLikePlans
                          : kTie);
}

bool SimplestPlan::could_matter(const Prospect& prospect) const {
  const Software& software = software_[prospect.order[0]];
  const Seconds time = whole_time(software.job, facts_, prospect.bound);
  if (gave_up_ || time > cutoff_ * kTie || !limits_.are_met_by(time, price_)) return false;
  if (plans_.empty()) return true;
  const RankedPlan& best = plans_.front();
  if (std::tie(prospect.bound, prospect.order) <= std::tie(best.step_time, best.order)) return true;
  if (!leader_) return time <= best.time * kTie;
  const int complexity =
      software.complexity + (prospect.strategy != nullptr ? complexity_of(*prospect.strategy) : 0);
  return ties(time, prospect.order, complexity) &&
         std::tie(complexity, prospect.bound, prospect.order) <=
             std::tie(leader_->complexity, leader_->step_time, leader_->order);
}

void SimplestPlan::enter(Job job, Seconds step_time, const PlanOrder& order) {
  const Software& software = software_[order[0]];
  const Seconds time = whole_time(job, facts_, step_time);
  if (!plans_.empty() && time > plans_.front().time * kTie) return;
  if (!limits_.are_met_by(time, price_) || !software.takes(job)) return;
  const int complexity = software.complexity + complexity_of(job.strategy);
  const auto place = std::ranges::upper_bound(
      plans_, std::pair(step_time, order), {},
      [](const RankedPlan& its) { return std::pair(its.step_time, its.order); });
  plans_.insert(place, {std::move(job), step_time, time, complexity, order});
}

void SimplestPlan::settle(Seconds step_time) {
  if (const RankedPlan* best = fastest()) {
    if (best->step_time <= step_time) leader_ = *simplest();
  } else {
    gave_up_ = std::ranges::all_of(software_, [&](const Software& its) {
      return whole_time(its.job, facts_, step_time) > cutoff_;
    });
  }
}

const RankedPlan* SimplestPlan::fastest() const {
  return plans_.empty() || plans_.front().time > cutoff_ ? nullptr : &plans_.front();
}

const RankedPlan* SimplestPlan::simplest() const {
  const RankedPlan* simplest = fastest();
  for (const RankedPlan& plan : plans_) {
    if (simplest != nullptr && plan.complexity < simplest->complexity &&
        ties(plan.time, plan.order, plan.complexity))
      simplest = &plan;
  }
  return simplest;
}

}  // namespace rehearse
