#include "tools/analysis/advise/scaling.hpp"

#include <algorithm>

namespace rehearse {
namespace {

constexpr double kPayingPremium = 1.25;

Seconds device_time(const Result& plan) { return plan.step_time * device_count(*plan.job.cluster); }

bool is_same_machine(const Cluster& a, const Cluster& b) {
  return accelerator_of(a).name == accelerator_of(b).name &&
         (a.torus || a.pools.front().machine.name == b.pools.front().machine.name);
}

}  // namespace

std::optional<Scaling> scaling_of(const Result& plan, FollowUpSearch& follow_up) {
  Scenario fewer = follow_up.scenario();
  fewer.limits.budget.reset();
  fewer.limits.deadline.reset();
  const auto same = [&](const Cluster& other) { return is_same_machine(other, *plan.job.cluster); };
  Scaling scaling{{plan}};
  std::vector<Result>& points = scaling.points;
  while (scaling.last_paying == 0) {
    fewer.limits.max_devices = device_count(*points.front().job.cluster) / 2;
    const Shortlist found = follow_up.search(fewer, same, Objective::time);
    if (found.plans.empty()) break;
    points.insert(points.begin(), found.plans.front());
    if (device_time(points[1]) <= kPayingPremium * device_time(points[0])) scaling.last_paying = 1;
  }
  if (points.size() == 1) return std::nullopt;
  return scaling;
}

}  // namespace rehearse
