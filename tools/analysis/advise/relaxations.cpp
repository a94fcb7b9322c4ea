#include "tools/analysis/advise/relaxations.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace rehearse {
namespace {

using Settings = std::vector<std::string>;
/// Ever larger changes of one kind.
using Relaxations = std::vector<Settings>;

constexpr Count kMostGrowth = 64;

/// Up to two significant digits, so that the limit is round and still met.
double rounded_up(double value) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return (std::floor(value / unit) + 1) * unit;
}

std::string deadline_for(const Result& plan) {
  const bool in_days = plan.whole_run->time() > 2 * kDay;
  return fmt::format("limits.deadline={:g}{}",
                     rounded_up(plan.whole_run->time() / (in_days ? kDay : kHour)),
                     in_days ? "d" : "h");
}

std::string budget_for(const Result& plan) {
  return fmt::format("limits.budget={:.15g}",
                     rounded_up(std::max(plan.whole_cost()->count(), 0.01)));
}

Relaxations larger_clusters(const Cluster& cluster) {
  Relaxations steps;
  if (cluster.pools.size() > 1 || cluster.network) return steps;
  const Machine& machine = cluster.pools.front().machine;
  for (Count factor = 2; factor <= kMostGrowth; factor *= 2) {
    if (cluster.torus) {
      steps.push_back({fmt::format("cluster.tpu.slices={}", cluster.torus->slices * factor)});
    } else if (machine.nics) {
      steps.push_back({fmt::format("cluster.nodes={}", node_count(cluster) * factor)});
    } else if (machine.devices * factor <= 16) {
      steps.push_back({fmt::format("cluster.machine.devices={}", machine.devices * factor)});
    }
  }
  return steps;
}

Relaxations higher_limits(const Limits& limits, Count max_devices) {
  Relaxations steps;
  for (Count factor = 2; factor <= kMostGrowth; factor *= 2) {
    Settings& settings = steps.emplace_back();
    Count largest_quota = 0;
    for (const auto& [name, most] : limits.quota) {
      if (most > 0) settings.push_back(fmt::format("limits.quota.{}={}", name, most * factor));
      largest_quota = std::max(largest_quota, most * factor);
    }
    if (largest_quota == 0 || largest_quota > max_devices)
      settings.push_back(fmt::format("limits.max_devices={}", max_devices * factor));
  }
  return steps;
}

/// Pinned keys that hold memory or speed back are left to the search.
std::vector<Relaxations> freed_keys(const Scenario& scenario) {
  std::vector<Relaxations> escalations;
  const Node* pinned = scenario.document->find("strategy");
  for (const char* key : {"micro_batch", "sharding", "recompute", "offload", "embeddings"}) {
    if (pinned != nullptr && pinned->find(key) != nullptr)
      escalations.push_back({{fmt::format("strategy.{}=null", key)}});
  }
  return escalations;
}

/// Limits that the misses would meet.
std::vector<Relaxations> looser_limits(const Shortlist& list, FollowUpSearch& follow_up) {
  const Scenario& scenario = follow_up.scenario();
  std::vector<Relaxations> escalations;
  const auto without = [&](auto Limits::*limit, Objective objective) {
    Scenario freed = scenario;
    (freed.limits.*limit).reset();
    return follow_up.search(freed, {}, objective).plans;
  };
  if (scenario.limits.deadline) {
    for (const Result& plan : without(&Limits::deadline, Objective::time))
      escalations.push_back({{deadline_for(plan)}});
  }
  if (!scenario.limits.budget) return escalations;
  for (const Result& plan : without(&Limits::budget, Objective::cost)) {
    if (plan.price) escalations.push_back({{budget_for(plan)}});
  }
  // Neither alone is enough.
  for (const Result& miss : escalations.empty() ? list.near_misses : std::vector<Result>{}) {
    if (miss.price) escalations.push_back({{deadline_for(miss), budget_for(miss)}});
  }
  if (list.near_misses.front().job.cluster->pricing != Pricing::spot)
    escalations.push_back({{scenario.cluster ? "cluster.pricing=spot" : "limits.pricing=spot"}});
  return escalations;
}

std::vector<Relaxations> escalations_for(const Shortlist& list, FollowUpSearch& follow_up) {
  const Scenario& scenario = follow_up.scenario();
  const Count max_devices =
      scenario.limits.max_devices.value_or(list.assumed_max_devices.value_or(1));
  if (list.near_misses.empty()) return {higher_limits(scenario.limits, max_devices)};
  const Result& nearest = list.near_misses.front();
  const bool fits = nearest.memory.fits();
  std::vector<Relaxations> escalations = freed_keys(scenario);
  if (!fits && !scenario.strategy.offload && !nearest.memory.host.capacity) {
    escalations.push_back(
        {{"strategy.offload=optimizer"}, {"strategy.offload=[optimizer,parameters]"}});
  }
  if (!fits || scenario.limits.deadline) {
    escalations.push_back(scenario.cluster ? larger_clusters(*scenario.cluster)
                                           : higher_limits(scenario.limits, max_devices));
  }
  if (scenario.cluster) {
    escalations.push_back({{"cluster=null", fmt::format("limits.max_devices={}",
                                                        scenario.limits.max_devices.value_or(
                                                            device_count(*scenario.cluster)))}});
  }
  if (fits) {
    std::ranges::move(looser_limits(list, follow_up), std::back_inserter(escalations));
  } else if (scenario.workload->model.transformer() != nullptr) {
    Relaxations& adapters = escalations.emplace_back();
    for (const FinetuneMethod method : all_of<FinetuneMethod>()) {
      if (method > scenario.workload->finetune.method)
        adapters.push_back({fmt::format("workload.finetune.method={}", name_of(method))});
    }
  }
  return escalations;
}

std::optional<Remedy> first_with_a_plan(const Relaxations& steps, FollowUpSearch& follow_up) {
  for (const Settings& settings : steps) {
    std::optional<Scenario> changed;
    try {
      changed = with_settings(follow_up.scenario(), settings, follow_up.context().catalog);
    } catch (const InputError&) {
      // Past a limit of the format, as every larger step is.
      break;
    }
    for (const Result& plan : follow_up.search(*changed).plans)
      return Remedy{fmt::format("{}", fmt::join(settings, " ")), plan};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Remedy> relaxations_for(const Shortlist& list, FollowUpSearch& follow_up) {
  std::vector<Remedy> remedies;
  for (const Relaxations& steps : escalations_for(list, follow_up)) {
    if (auto remedy = first_with_a_plan(steps, follow_up)) remedies.push_back(std::move(*remedy));
  }
  const Result* nearest = list.best_or_nearest();
  if (!remedies.empty() || nearest == nullptr || nearest->memory.fits()) return remedies;
  return remedies_for(nearest->job, follow_up.context().coefficients);
}

}  // namespace rehearse
