#include "tools/analysis/advise/alternatives.hpp"

#include <algorithm>

#include "tools/analysis/advise/plan_choice.hpp"

namespace rehearse {
namespace {

Alternative alternative_from(std::string option, bool asked, const Shortlist& found) {
  if (const Result* plan = found.best_or_nearest()) return {std::move(option), asked, *plan, {}};
  return {std::move(option), asked, std::nullopt,
          found.rejected.empty() ? "nothing in the catalog offers it within the limits"
                                 : found.rejected.front().reason};
}

void add_other_kinds(const Shortlist& list, FollowUpSearch& follow_up,
                     std::vector<Alternative>& found) {
  const Cluster& best = *list.plans.front().job.cluster;
  const auto add = [&](std::string option, const HardwareFilter& filter) {
    if (!filter(best))
      found.push_back(
          alternative_from(std::move(option), false, follow_up.among(filter, list.plans)));
  };
  for (const DeviceKind kind : all_of<DeviceKind>())
    add(std::string(name_of(kind)), [=](const Cluster& its) { return kind_of(its) == kind; });
  add("one gpu",
      [](const Cluster& its) { return kind_of(its) == DeviceKind::gpu && device_count(its) == 1; });
}

Alternative other_sync(const Result& best, FollowUpSearch& follow_up) {
  const Cluster& cluster = *best.job.cluster;
  const bool has_servers = best.job.strategy.sync != Sync::all_reduce;
  const auto other = [&](const Cluster& its) {
    return its.servers.has_value() != has_servers && node_count(its) == node_count(cluster) &&
           its.pools.front().machine.name == cluster.pools.front().machine.name;
  };
  return alternative_from(has_servers ? "no reducers" : "reducers", false,
                          follow_up.search(follow_up.scenario(), other));
}

void add_narrow_miss(const Result& cheapest, FollowUpSearch& follow_up,
                     std::vector<Alternative>& found) {
  Scenario later = follow_up.scenario();
  const Seconds deadline = *later.limits.deadline;
  later.limits.deadline = deadline * cheapest.range_factor;
  for (const Result& plan : follow_up.search(later, {}, Objective::cost).plans) {
    if (*plan.total_time() > deadline && *plan.total_time() / plan.range_factor <= deadline)
      found.push_back({"a narrow miss", false, plan, {}});
  }
}

}  // namespace

Alternative answer(const Question& question, Objective objective, FollowUpSearch& follow_up) {
  const auto has_count = [&](const Cluster& its) {
    return question.devices.value_or(device_count(its)) == device_count(its);
  };
  Alternative found{question.option, true, {}, {}};
  try {
    found.plan = chosen_plan(question.scenario, {objective, has_count}, follow_up.context());
  } catch (const InputError&) {
    // The search below says why the option allows no strategy.
  }
  if (!found.plan)
    found = alternative_from(question.option, true, follow_up.search(question.scenario, has_count));
  found.limits = question.scenario.limits;
  return found;
}

std::vector<Alternative> usual_alternatives(const Shortlist& list, FollowUpSearch& follow_up) {
  const Scenario& scenario = follow_up.scenario();
  std::vector<Alternative> found;
  if (!scenario.cluster) add_other_kinds(list, follow_up, found);
  if (!scenario.strategy.sync) found.push_back(other_sync(list.plans.front(), follow_up));
  if (!scenario.cluster && scenario.limits.deadline && !list.frontier.empty())
    add_narrow_miss(list.frontier.back(), follow_up, found);
  // What the limits or the workload rule out needs no second mention.
  std::erase_if(found, [](const Alternative& each) { return !each.plan; });
  for (Alternative& each : found) each.limits = scenario.limits;
  return found;
}

}  // namespace rehearse
