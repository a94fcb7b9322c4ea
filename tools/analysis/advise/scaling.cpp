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

std::optional<Scaling> scaling_of(const Result& plan, Scenario scenario, const Offers& offers,
                                  const Context& context) {
  scenario.limits.budget.reset();
  scenario.limits.deadline.reset();
  Offers same;
  std::ranges::copy_if(offers.offers, std::back_inserter(same.offers), [&](const Offer& its) {
    return is_same_machine(*its.cluster, *plan.job.cluster);
  });
  const SearchOptions fastest{.objective = Objective::time, .offers = &same};
  Scaling scaling{{chosen_plan(scenario, fastest, context).value_or(plan)}};
  const bool could_grow =
      2 * device_count(*scaling.points.front().job.cluster) <= scenario.limits.max_devices &&
      scaling.points.front().job.cluster->pools.front().machine.nics;
  std::vector<Result>& points = scaling.points;
  while (scaling.last_paying == 0) {
    const Count most = device_count(*points.front().job.cluster) / 2;
    std::erase_if(same.offers, [&](const Offer& its) { return device_count(*its.cluster) > most; });
    const auto fewer = chosen_plan(scenario, fastest, context);
    if (!fewer) break;
    points.insert(points.begin(), *fewer);
    if (device_time(points[1]) <= kPayingPremium * device_time(points[0])) scaling.last_paying = 1;
  }
  if (points.size() == 1 && !could_grow) return std::nullopt;
  return scaling;
}

}  // namespace rehearse
