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

std::optional<Scaling> scaling_of(const Result& plan, Inquiry& inquiry) {
  Scenario fewer = inquiry.scenario();
  fewer.limits.budget.reset();
  fewer.limits.deadline.reset();
  const auto same = [&](const Cluster& other) { return is_same_machine(other, *plan.job.cluster); };
  Scaling scaling{{plan}};
  std::vector<Result>& ladder = scaling.ladder;
  while (scaling.last_paying == 0) {
    fewer.limits.max_devices = device_count(*ladder.front().job.cluster) / 2;
    const Shortlist found = inquiry.search(fewer, same, Objective::time);
    if (found.plans.empty()) break;
    ladder.insert(ladder.begin(), found.plans.front());
    if (device_time(ladder[1]) <= kPayingPremium * device_time(ladder[0])) scaling.last_paying = 1;
  }
  if (ladder.size() == 1) return std::nullopt;
  return scaling;
}

}  // namespace rehearse
