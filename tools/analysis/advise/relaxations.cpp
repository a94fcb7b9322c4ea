#include "tools/analysis/advise/relaxations.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/format.h>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/interop/trainer_settings.hpp"
#include "tools/io/framework/frameworks.hpp"
#include "tools/io/scenario/tpu_keys.hpp"

namespace rehearse {
namespace {

/// A change to a scenario, and the setting with which a user makes the same one.
struct Edit {
  std::string setting;
  std::function<void(Scenario&)> apply;
};
using Edits = std::vector<Edit>;
/// Ever larger changes of one kind.
using Relaxations = std::vector<Edits>;

constexpr Count kMostGrowth = 64;

/// Up to two significant digits, so that the limit is round and still met.
double rounded_up(double value) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return (std::floor(value / unit) + 1) * unit;
}

Edit deadline_for(const Result& plan) {
  const bool in_days = plan.whole_run->time() > 2 * kDay;
  const Seconds unit = in_days ? kDay : kHour;
  const double amount = rounded_up(plan.whole_run->time() / unit);
  return {fmt::format("limits.deadline={:g}{}", amount, in_days ? "d" : "h"),
          [=](Scenario& its) { its.limits.deadline = amount * unit; }};
}

Edit budget_for(const Result& plan) {
  const double dollars = rounded_up(std::max(plan.whole_cost()->count(), 0.01));
  return {fmt::format("limits.budget={:.15g}", dollars),
          [=](Scenario& its) { its.limits.budget = Dollars{dollars}; }};
}

Edit max_devices_of(Count devices) {
  return {fmt::format("limits.max_devices={}", devices),
          [=](Scenario& its) { its.limits.max_devices = devices; }};
}

Edit on_cluster(std::string setting, const std::function<void(Cluster&)>& change) {
  return {std::move(setting), [=](Scenario& its) { change_cluster(its, change); }};
}

Edit spot_pricing(const Scenario& scenario) {
  if (scenario.cluster)
    return on_cluster("cluster.pricing=spot", [](Cluster& its) { its.pricing = Pricing::spot; });
  return {"limits.pricing=spot", [](Scenario& its) { its.limits.pricing = Pricing::spot; }};
}

Edit offload_of(const char* parts, const Offloads& offload) {
  return {fmt::format("strategy.offload={}", parts),
          [=](Scenario& its) { its.strategy.offload = offload; }};
}

/// The batch stays as it is, though adapters would be given a smaller one.
Edit adapters_by(FinetuneMethod method) {
  const auto change = [=](Workload& workload) {
    set_method(workload, method);
    workload.notes.drop(NoteKind::batch);
  };
  return {fmt::format("workload.finetune.method={}", name_of(method)),
          [=](Scenario& its) { change_workload(its, change); }};
}

/// The provider's machine with that many of the same devices.
const Machine* larger_machine(const Machine& own, Count devices, const Catalog& catalog) {
  for (const Machine& other : catalog.machines.entries()) {
    if (other.provider == own.provider && !other.retired && other.accelerator && own.accelerator &&
        other.accelerator->name == own.accelerator->name && other.devices == devices)
      return &other;
  }
  return nullptr;
}

Relaxations larger_clusters(const Cluster& cluster, const Catalog& catalog) {
  Relaxations steps;
  if (cluster.pools.size() > 1 || cluster.network) return steps;
  const Machine& machine = cluster.pools.front().machine;
  for (Count factor = 2; factor <= kMostGrowth; factor *= 2) {
    const Count devices = machine.devices * factor;
    if (cluster.torus) {
      if (cluster.torus->slices * factor > kMaxSlices) break;
      steps.push_back({on_cluster(
          fmt::format("cluster.tpu.slices={}", cluster.torus->slices * factor), [=](Cluster& its) {
            its.torus->slices *= factor;
            its.pools.front().nodes *= factor;
          })});
    } else if (machine.nics) {
      steps.push_back({on_cluster(fmt::format("cluster.nodes={}", node_count(cluster) * factor),
                                  [=](Cluster& its) { its.pools.front().nodes *= factor; })});
    } else if (!machine.provider.empty()) {
      if (const Machine* larger = larger_machine(machine, devices, catalog))
        steps.push_back({on_cluster("cluster.machine=" + larger->name,
                                    [=](Cluster& its) { its.pools.front().machine = *larger; })});
    } else if (devices <= 16 && machine.nvlink_domain.value_or(devices) % devices == 0) {
      steps.push_back(
          {on_cluster(fmt::format("cluster.machine.devices={}", devices), [=](Cluster& its) {
            its.pools.front().machine.devices = devices;
            its.pools.front().machine.provenance.built_in = false;
          })});
    }
  }
  return steps;
}

Relaxations higher_limits(const Limits& limits, Count max_devices) {
  Relaxations steps;
  for (Count factor = 2; factor <= kMostGrowth; factor *= 2) {
    Edits edits;
    Count largest_quota = 0;
    for (const auto& quota : limits.quota) {
      const Count most = quota.second * factor;
      if (most > 0)
        edits.push_back(
            {fmt::format("limits.quota.{}={}", quota.first, most),
             [name = quota.first, most](Scenario& its) { its.limits.quota[name] = most; }});
      largest_quota = std::max(largest_quota, most);
    }
    const bool raises_most = largest_quota == 0 || largest_quota > max_devices;
    if (raises_most) edits.push_back(max_devices_of(max_devices * factor));
    if (largest_quota > kMaxDevices || (raises_most && max_devices * factor > kMaxDevices)) break;
    steps.push_back(std::move(edits));
  }
  return steps;
}

/// Pinned keys that hold memory or speed back are left to the search.
std::vector<Relaxations> freed_keys(const Scenario& scenario) {
  std::vector<Relaxations> escalations;
  const auto free = [&](const char* key, auto StrategyRequest::*field) {
    if (scenario.strategy.*field)
      escalations.push_back(
          {Edits{Edit{fmt::format("strategy.{}=null", key),
                      [field](Scenario& its) { (its.strategy.*field).reset(); }}}});
  };
  free("micro_batch", &StrategyRequest::micro_batch);
  free("sharding", &StrategyRequest::sharding);
  free("recompute", &StrategyRequest::recompute);
  free("offload", &StrategyRequest::offload);
  free("embeddings", &StrategyRequest::embeddings);
  return escalations;
}

/// What `advise` would lead with. Its ranked plans do not count overheads, and so stand in only
/// where those do not matter.
std::vector<Result> leading_plan(const Scenario& scenario, Objective objective,
                                 FollowUpSearch& follow_up) {
  if (auto plan = chosen_plan(scenario, {objective}, follow_up.context())) return {*plan};
  if (scenario.limits.budget || scenario.limits.deadline ||
      library_of(*scenario.workload) != Library::none)
    return {};
  return follow_up.search(scenario, {}, objective).plans;
}

/// Limits that the misses would meet.
std::vector<Relaxations> looser_limits(const Shortlist& list, FollowUpSearch& follow_up) {
  const Scenario& scenario = follow_up.scenario();
  std::vector<Relaxations> escalations;
  const auto without = [&](auto Limits::*limit, Objective objective) {
    Scenario freed = scenario;
    (freed.limits.*limit).reset();
    return leading_plan(freed, objective, follow_up);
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
    escalations.push_back({{spot_pricing(scenario)}});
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
    escalations.push_back({{offload_of("optimizer", {{true, false, false}})},
                           {offload_of("[optimizer,parameters]", {{true, true, false}})}});
  }
  if (!fits && could_use_liger(nearest.job))
    escalations.push_back({{Edit{std::string(kLigerSettings),
                                 [](Scenario& its) { change_workload(its, add_liger); }}}});
  if (!fits || scenario.limits.deadline) {
    escalations.push_back(scenario.cluster
                              ? larger_clusters(*scenario.cluster, follow_up.context().catalog)
                              : higher_limits(scenario.limits, max_devices));
  }
  if (scenario.cluster) {
    const Edit any_hardware{"cluster=null",
                            [](Scenario& its) { its.cluster = its.cluster_as_given = nullptr; }};
    escalations.push_back({{any_hardware, max_devices_of(scenario.limits.max_devices.value_or(
                                              device_count(*scenario.cluster)))}});
  }
  if (fits) {
    std::ranges::move(looser_limits(list, follow_up), std::back_inserter(escalations));
  } else if (scenario.workload->model.layer_stack != nullptr) {
    Relaxations& adapters = escalations.emplace_back();
    for (const FinetuneMethod method : all_of<FinetuneMethod>()) {
      if (method > scenario.workload->finetune.method) adapters.push_back({adapters_by(method)});
    }
  }
  return escalations;
}

std::optional<Remedy> first_with_a_plan(const Relaxations& steps, FollowUpSearch& follow_up) {
  for (const Edits& edits : steps) {
    Scenario changed = follow_up.scenario();
    std::vector<std::string> settings;
    try {
      for (const Edit& edit : edits) {
        edit.apply(changed);
        settings.push_back(edit.setting);
      }
    } catch (const InputError&) {
      // Beyond the format's limit, as all larger values are.
      break;
    }
    for (const Result& plan : leading_plan(changed, Objective::time, follow_up))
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
  for (Remedy& remedy : remedies) {
    if (nearest != nullptr && !nearest->memory.fits())
      remedy.in_library = trainer_changes(nearest->job, remedy.result);
  }
  if (!remedies.empty() || nearest == nullptr || nearest->memory.fits()) return remedies;
  return remedies_for(nearest->job, follow_up.context());
}

}  // namespace rehearse
