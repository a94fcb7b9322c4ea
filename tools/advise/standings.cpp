#include "tools/advise/standings.hpp"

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

auto rank_of(const Contender& plan, Objective objective) {
  return std::tuple{scores(objective, plan.step_time, plan.step_cost),
                    device_count(*plan.job.cluster), plan.order};
}

}  // namespace

void Standings::enter(Contender contender) {
  const auto holder = holders_.find(contender.slot);
  if (holder != holders_.end() &&
      rank_of(holder->second, Objective::time) < rank_of(contender, Objective::time))
    return;
  next_to_settle_ = std::min(next_to_settle_.value_or(contender.step_time), contender.step_time);
  const PlanSlot slot = contender.slot;
  holders_.insert_or_assign(slot, std::move(contender));
}

void Standings::settle(Seconds time) {
  if (!next_to_settle_ || *next_to_settle_ >= time) return;
  next_to_settle_.reset();
  for (const auto& [slot, plan] : holders_) {
    if (plan.step_time >= time) {
      next_to_settle_ = std::min(next_to_settle_.value_or(plan.step_time), plan.step_time);
    } else if (plan.step_cost) {
      least_cost_ = std::min(least_cost_.value_or(*plan.step_cost), *plan.step_cost);
    }
  }
  const std::vector<const Contender*> best = top_plans(time);
  if (best.size() == top_) last_place_ = *best.back();
}

bool Standings::could_place(Seconds time, std::optional<Dollars> cost) const {
  // Every final plan is faster, so that only a lower cost earns a place on the frontier.
  if (!last_place_ || (cost && (!least_cost_ || *cost < *least_cost_))) return true;
  return scores(objective_, time, cost) <=
         scores(objective_, last_place_->step_time, last_place_->step_cost);
}

bool Standings::could_hold(const PlanSlot& slot, Seconds time) const {
  // Servers cost money, so that a plan with them also has to beat the same workers without.
  return std::ranges::all_of(std::array{slot, PlanSlot{slot.line, false}},
                             [&](const PlanSlot& rival) {
                               const auto holder = holders_.find(rival);
                               return holder == holders_.end() || time <= holder->second.step_time;
                             });
}

std::vector<const Contender*> Standings::ranked(Objective objective, Seconds within) const {
  std::vector<const Contender*> plans;
  for (const auto& [slot, plan] : holders_) {
    if (plan.step_time < within) plans.push_back(&plan);
  }
  std::ranges::sort(plans, {}, [&](const Contender* plan) { return rank_of(*plan, objective); });
  return plans;
}

std::vector<const Contender*> Standings::top_plans(Seconds within) const {
  std::vector<const Contender*> plans;
  std::set<decltype(PlanSlot::line)> lines;
  for (const Contender* plan : ranked(objective_, within)) {
    if (plans.size() < top_ && lines.insert(plan->slot.line).second) plans.push_back(plan);
  }
  return plans;
}

std::vector<const Contender*> Standings::plans() const { return top_plans(Seconds{kEndless}); }

std::vector<const Contender*> Standings::frontier() const {
  std::vector<const Contender*> plans;
  for (const Contender* plan : ranked(Objective::time, Seconds{kEndless})) {
    if (plan->step_cost && (plans.empty() || *plan->step_cost < *plans.back()->step_cost))
      plans.push_back(plan);
  }
  return plans;
}

}  // namespace rehearse
