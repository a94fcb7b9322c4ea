#include "tools/analysis/advise/relaxations.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace rehearse {
namespace {

using Settings = std::vector<std::string>;
/// Ever larger changes of one kind.
using Rungs = std::vector<Settings>;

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

Rungs larger_clusters(const Cluster& cluster) {
  Rungs rungs;
  if (cluster.pools.size() > 1 || cluster.network) return rungs;
  const Machine& machine = cluster.pools.front().machine;
  for (Count factor = 2; factor <= kMostGrowth; factor *= 2) {
    if (cluster.torus) {
      rungs.push_back({fmt::format("cluster.tpu.slices={}", cluster.torus->slices * factor)});
    } else if (machine.nics) {
      rungs.push_back({fmt::format("cluster.nodes={}", node_count(cluster) * factor)});
    } else if (machine.devices * factor <= 16) {
      rungs.push_back({fmt::format("cluster.machine.devices={}", machine.devices * factor)});
    }
  }
  return rungs;
}

Rungs higher_limits(const Limits& limits, Count max_devices) {
  Rungs rungs;
  for (Count factor = 2; factor <= kMostGrowth; factor *= 2) {
    Settings& settings = rungs.emplace_back();
    Count largest_quota = 0;
    for (const auto& [name, most] : limits.quota) {
      if (most > 0) settings.push_back(fmt::format("limits.quota.{}={}", name, most * factor));
      largest_quota = std::max(largest_quota, most * factor);
    }
    if (largest_quota == 0 || largest_quota > max_devices)
      settings.push_back(fmt::format("limits.max_devices={}", max_devices * factor));
  }
  return rungs;
}

/// Pinned keys that hold memory or speed back are left to the search.
std::vector<Rungs> freed_keys(const Scenario& scenario) {
  std::vector<Rungs> ladders;
  const Node* pinned = scenario.document->find("strategy");
  for (const char* key : {"micro_batch", "sharding", "recompute", "offload", "embeddings"}) {
    if (pinned != nullptr && pinned->find(key) != nullptr)
      ladders.push_back({{fmt::format("strategy.{}=null", key)}});
  }
  return ladders;
}

/// Limits that the misses would meet.
std::vector<Rungs> looser_limits(const Shortlist& list, Inquiry& inquiry) {
  const Scenario& scenario = inquiry.scenario();
  std::vector<Rungs> ladders;
  const auto without = [&](auto Limits::*limit, Objective objective) {
    Scenario freed = scenario;
    (freed.limits.*limit).reset();
    return inquiry.search(freed, {}, objective).plans;
  };
  if (scenario.limits.deadline) {
    for (const Result& plan : without(&Limits::deadline, Objective::time))
      ladders.push_back({{deadline_for(plan)}});
  }
  if (!scenario.limits.budget) return ladders;
  for (const Result& plan : without(&Limits::budget, Objective::cost)) {
    if (plan.price) ladders.push_back({{budget_for(plan)}});
  }
  // Neither alone is enough.
  for (const Result& miss : ladders.empty() ? list.near_misses : std::vector<Result>{}) {
    if (miss.price) ladders.push_back({{deadline_for(miss), budget_for(miss)}});
  }
  if (list.near_misses.front().job.cluster->pricing != Pricing::spot)
    ladders.push_back({{scenario.cluster ? "cluster.pricing=spot" : "limits.pricing=spot"}});
  return ladders;
}

std::vector<Rungs> ladders_for(const Shortlist& list, Inquiry& inquiry) {
  const Scenario& scenario = inquiry.scenario();
  const Count max_devices =
      scenario.limits.max_devices.value_or(list.assumed_max_devices.value_or(1));
  if (list.near_misses.empty()) return {higher_limits(scenario.limits, max_devices)};
  const Result& nearest = list.near_misses.front();
  const bool fits = nearest.memory.fits();
  std::vector<Rungs> ladders = freed_keys(scenario);
  if (!fits && !scenario.strategy.offload && !nearest.memory.host.capacity) {
    ladders.push_back(
        {{"strategy.offload=optimizer"}, {"strategy.offload=[optimizer,parameters]"}});
  }
  if (!fits || scenario.limits.deadline) {
    ladders.push_back(scenario.cluster ? larger_clusters(*scenario.cluster)
                                       : higher_limits(scenario.limits, max_devices));
  }
  if (scenario.cluster) {
    ladders.push_back({{"cluster=null", fmt::format("limits.max_devices={}",
                                                    scenario.limits.max_devices.value_or(
                                                        device_count(*scenario.cluster)))}});
  }
  if (fits) {
    std::ranges::move(looser_limits(list, inquiry), std::back_inserter(ladders));
  } else if (scenario.workload->model.transformer() != nullptr) {
    Rungs& adapters = ladders.emplace_back();
    for (const FinetuneMethod method : all_of<FinetuneMethod>()) {
      if (method > scenario.workload->finetune.method)
        adapters.push_back({fmt::format("workload.finetune.method={}", name_of(method))});
    }
  }
  return ladders;
}

std::optional<Remedy> first_with_a_plan(const Rungs& rungs, Inquiry& inquiry) {
  for (const Settings& settings : rungs) {
    std::optional<Scenario> changed;
    try {
      changed = with_settings(inquiry.scenario(), settings, inquiry.means().catalog);
    } catch (const InputError&) {
      // Past a limit of the format, as every larger rung is.
      break;
    }
    for (const Result& plan : inquiry.search(*changed).plans)
      return Remedy{fmt::format("{}", fmt::join(settings, " ")), plan};
  }
  return std::nullopt;
}

}  // namespace

std::vector<Remedy> relaxations_for(const Shortlist& list, Inquiry& inquiry) {
  std::vector<Remedy> remedies;
  for (const Rungs& rungs : ladders_for(list, inquiry)) {
    if (auto remedy = first_with_a_plan(rungs, inquiry)) remedies.push_back(std::move(*remedy));
  }
  const Result* nearest = list.best_or_nearest();
  if (!remedies.empty() || nearest == nullptr || nearest->memory.fits()) return remedies;
  return remedies_for(nearest->job, inquiry.means().coefficients);
}

}  // namespace rehearse
