#include "tools/analysis/advise/pareto_set.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>

namespace rehearse {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

std::pair<double, double> scores(Objective objective, Seconds time, std::optional<Dollars> cost) {
  const double dollars = cost ? cost->count() : kEndless;
  return objective == Objective::time ? std::pair{time.count(), dollars}
                                      : std::pair{dollars, time.count()};
}

auto rank_of(const Candidate& plan, Objective objective) {
  return std::tuple{scores(objective, plan.step_time, plan.step_cost),
                    device_count(*plan.job.cluster), plan.order};
}

/// Whether no plan still to come can change its time or cost. One that is just as fast costs the
/// same, unless it has other servers.
bool is_final(const Candidate& plan, Seconds settled) {
  return plan.step_time < settled || (plan.step_time == settled && !plan.slot.with_servers);
}

}  // namespace

void ParetoSet::enter(Candidate candidate) {
  const auto holder = holders_.find(candidate.slot);
  if (holder != holders_.end() && std::tie(holder->second.step_time, holder->second.order) <
                                      std::tie(candidate.step_time, candidate.order))
    return;
  next_to_settle_ = std::min(next_to_settle_.value_or(candidate.step_time), candidate.step_time);
  if (!best_ || rank_of(candidate, objective_) < rank_of(*best_, objective_)) best_ = candidate;
  const PlanSlot slot = candidate.slot;
  holders_.insert_or_assign(slot, std::move(candidate));
}

void ParetoSet::settle(Seconds time) {
  if (!next_to_settle_ || *next_to_settle_ > time) return;
  next_to_settle_.reset();
  for (const auto& [slot, plan] : holders_) {
    if (!is_final(plan, time)) {
      next_to_settle_ = std::min(next_to_settle_.value_or(plan.step_time), plan.step_time);
    } else if (plan.step_cost) {
      least_cost_ = std::min(least_cost_.value_or(*plan.step_cost), *plan.step_cost);
    }
  }
  const std::vector<const Candidate*> best = top_plans(time);
  if (best.size() == top_) last_place_ = *best.back();
}

bool ParetoSet::could_place(Seconds time, std::optional<Dollars> cost) const {
  // Every final plan is as fast, so that only a cost as low earns a place on the frontier.
  if (!last_place_ || (keeps_frontier_ && cost && (!least_cost_ || *cost <= *least_cost_)))
    return true;
  return scores(objective_, time, cost) <=
         scores(objective_, last_place_->step_time, last_place_->step_cost);
}

bool ParetoSet::could_hold(const PlanSlot& slot, Seconds time, const PlanOrder& order) const {
  // Servers cost money, so that a plan with them also has to beat the same workers without.
  const auto plain = slot.with_servers ? holders_.find({slot.line, false}) : holders_.end();
  if (plain != holders_.end() &&
      std::tie(plain->second.step_time, plain->second.order) < std::tie(time, order))
    return false;
  const auto holder = holders_.find(slot);
  return holder == holders_.end() ||
         std::tie(time, order) <= std::tie(holder->second.step_time, holder->second.order);
}

std::vector<const Candidate*> ParetoSet::ranked(Objective objective, Seconds settled) const {
  std::vector<const Candidate*> plans;
  for (const auto& [slot, plan] : holders_) {
    if (is_final(plan, settled)) plans.push_back(&plan);
  }
  std::ranges::sort(plans, {}, [&](const Candidate* plan) { return rank_of(*plan, objective); });
  return plans;
}

std::vector<const Candidate*> ParetoSet::top_plans(Seconds settled) const {
  std::vector<const Candidate*> plans;
  std::set<decltype(PlanSlot::line)> lines;
  for (const Candidate* plan : ranked(objective_, settled)) {
    if (plans.size() < top_ && lines.insert(plan->slot.line).second) plans.push_back(plan);
  }
  return plans;
}

std::vector<const Candidate*> ParetoSet::plans() const { return top_plans(Seconds{kEndless}); }

std::vector<const Candidate*> ParetoSet::frontier() const {
  std::vector<const Candidate*> plans;
  for (const Candidate* plan : ranked(Objective::time, Seconds{kEndless})) {
    if (plan->step_cost && (plans.empty() || *plan->step_cost < *plans.back()->step_cost))
      plans.push_back(plan);
  }
  return plans;
}

}  // namespace rehearse
