#include "tools/analysis/advise/remedies.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/interop/trainer_settings.hpp"

namespace rehearse {
namespace {

constexpr Count kMostGrowth = 64;

template <class Enum>
Escalation values_above(Enum current, const char* key, const Change& with = {}) {
  Escalation steps;
  for (const Enum value : all_of<Enum>()) {
    if (value > current) steps.push_back(Change(key, name_of(value)) + with);
  }
  return steps;
}

Escalation smaller_micro_batches(const Job& job) {
  Escalation steps;
  for (const Count size : divisors_of(largest_micro_batch(job))) {
    if (size < job.strategy.micro_batch) steps.emplace(steps.begin(), "strategy.micro_batch", size);
  }
  return steps;
}

Escalation more_sharding(const Job& job) {
  const Strategy& s = job.strategy;
  if (job.workload->model.recommender() != nullptr && s.embeddings != Embeddings::host)
    return values_above(s.embeddings, "strategy.embeddings");
  Escalation steps = values_above(s.sharding, "strategy.sharding");
  // A pipeline would shard only the optimizer.
  if (s.pipeline > 1) steps.resize(s.sharding == Sharding::none ? 1 : 0);
  return steps;
}

Escalation more_offload(const Job& job) {
  Escalation steps;
  std::vector<std::string_view> parts;
  for (const Offload part : all_of<Offload>()) {
    parts.push_back(name_of(part));
    if (!job.strategy.offload[part])
      steps.emplace_back("strategy.offload", fmt::format("[{}]", fmt::join(parts, ",")));
  }
  return steps;
}

Escalation liger(const Job& job) {
  return could_use_liger(job) ? Escalation{with_liger()} : Escalation{};
}

Escalation adapters(const Workload& workload) {
  return workload.model.layer_stack
             ? values_above(workload.finetune.method, "workload.finetune.method")
             : Escalation{};
}

Escalation lower_caps(const Workload& workload) {
  Escalation steps;
  for (Count cap = workload.generation.max_response_len.value_or(0) / 2; cap >= 512; cap /= 2)
    steps.emplace_back("workload.generation.max_response_len", cap);
  return steps;
}

/// The provider's machine with that many of the same devices.
const Machine* larger_machine(const Machine& own, Count devices, const Catalog& catalog) {
  for (const Machine& other : catalog.machines.entries()) {
    if (other.provider == own.provider && !other.retired && other.accelerator &&
        other.accelerator->name == own.accelerator->name && other.devices == devices)
      return &other;
  }
  return nullptr;
}

Escalation larger_clusters(const Scenario& scenario, const Catalog& catalog) {
  const Cluster& cluster = *scenario.cluster;
  if (cluster.pools.size() > 1 || has_long_links(cluster)) return {};
  const Machine& machine = cluster.pools.front().machine;
  Escalation steps;
  for (Count factor = 2; factor <= kMostGrowth; factor *= 2) {
    const Count devices = machine.devices * factor;
    const Count nodes = node_count(cluster) * factor;
    const Machine* larger = machine.provider.empty() || nodes > factor
                                ? nullptr
                                : larger_machine(machine, devices, catalog);
    if (cluster.torus) {
      steps.emplace_back("cluster.tpu.slices", cluster.torus->slices * factor);
    } else if (larger != nullptr && machine.provenance.built_in) {
      steps.emplace_back("cluster.machine", flow_text(larger->name));
    } else if (machine.nics && nodes <= machine.price.max_nodes.value_or(nodes)) {
      steps.emplace_back("cluster.nodes", nodes);
    } else if (machine.provider.empty() && devices <= 16) {
      steps.emplace_back("cluster.machine.devices", devices);
    }
  }
  for (Change& step : steps) step = step + Change::opening(scenario, {"data", "shard_group"});
  return steps;
}

Escalation higher_limits(const Limits& limits, Count max_devices) {
  Escalation steps;
  for (Count factor = 2; factor <= kMostGrowth; factor *= 2) {
    Change change;
    Count largest_quota = 0;
    for (const auto& [accelerator, most] : limits.quota) {
      if (most > 0) change = change + Change("limits.quota." + accelerator, most * factor);
      largest_quota = std::max(largest_quota, most * factor);
    }
    if (largest_quota == 0 || largest_quota > max_devices)
      change = change + Change("limits.max_devices", max_devices * factor);
    steps.push_back(change);
  }
  return steps;
}

/// More replicas hold less each only when the state is sharded over them, and each has less of the
/// batch.
Escalation more_replicas(const Scenario& scenario, const Job& job, const Catalog& catalog) {
  Escalation steps;
  for (const Change& larger : larger_clusters(scenario, catalog)) {
    steps.push_back(larger);
    for (const Change& sharded : more_sharding(job)) steps.push_back(larger + sharded);
  }
  return steps;
}

/// The first of these change neither the hardware nor what is trained.
constexpr std::size_t kPlainEscalations = 4;
std::vector<Escalation> changes_of_strategy(const Scenario& scenario, const Job& job,
                                            const Catalog& catalog) {
  const Strategy& s = job.strategy;
  // These may be too large or too small.
  const Escalation engine = generates(*job.workload)
                                ? Escalation{{"strategy.generation.memory", "null"},
                                             Change("strategy.generation.memory", "null") +
                                                 Change("strategy.generation.tensor", "null")}
                                : Escalation{};
  return {smaller_micro_batches(job),
          replica_count(s) > 1 || job.workload->model.recommender() != nullptr ? more_sharding(job)
                                                                               : Escalation{},
          values_above(s.recompute_layers ? Recompute::selective : s.recompute,
                       "strategy.recompute", Change::opening(scenario, {"recompute_layers"})),
          generates(*job.workload) ? engine : liger(job),
          generates(*job.workload) ? Escalation{} : more_offload(job),
          more_replicas(scenario, job, catalog),
          adapters(*job.workload)};
}

std::vector<Remedy> remedies_as_described(const Scenario& scenario, const Job& job,
                                          const Context& context) {
  // A job in a library stays in it.
  const Support support = Support::for_search(job);
  const bool is_bound = job.stack.framework->library != Library::none && support.supports(job);
  const auto job_after = [&](const Scenario& changed) {
    const Job its = described_job(changed, context.coefficients);
    return !is_bound || support.supports(its) ? std::optional(its) : std::nullopt;
  };
  const Solver fitting = [&](const Scenario& changed) -> std::optional<Result> {
    const std::optional<Job> its = job_after(changed);
    if (!its ||
        !Simulator(its->workload, its->cluster, context.coefficients).fits(*its, Fit::tight))
      return std::nullopt;
    return predict(*its, context);
  };
  const Solver legal = [&](const Scenario& changed) {
    return job_after(changed) ? std::optional(Result{}) : std::nullopt;
  };

  const std::vector<Escalation> kinds = changes_of_strategy(scenario, job, context.catalog);
  std::vector<Remedy> remedies;
  std::vector<bool> is_found(kinds.size());
  Change piled;
  for (std::size_t next = 0;; ++next) {
    std::vector<std::vector<Remedy>> found(kinds.size());
    context.host.for_each(kinds.size(), [&](std::size_t kind) {
      if (kind < next || is_found[kind]) return;
      Escalation steps = kinds[kind];
      for (Change& step : steps) step = piled + step;
      found[kind] = first_of_each({steps}, scenario, &job, fitting, context);
    });
    for (std::size_t kind = next; kind < kinds.size(); ++kind) {
      is_found[kind] = is_found[kind] || !found[kind].empty();
      std::ranges::move(found[kind], std::back_inserter(remedies));
    }
    if (next == kPlainEscalations ||
        std::count(is_found.begin(), is_found.begin() + kPlainEscalations, true) > 0)
      break;
    const auto largest =
        std::find_if(kinds[next].rbegin(), kinds[next].rend(), [&](const Change& its) {
          return outcome_of(piled + its, scenario, legal, context.catalog).has_value();
        });
    if (largest != kinds[next].rend()) piled = piled + *largest;
  }
  // A micro-batch of 1 is often only what was left when none fitted.
  for (Remedy& remedy : remedies) {
    if (job.strategy.micro_batch == 1 || remedy.result.job.strategy.micro_batch > 1) continue;
    auto larger = outcome_of(remedy.change + Change("strategy.micro_batch", "null"), scenario,
                             fitting, context.catalog);
    if (!larger || larger->job.strategy.micro_batch == 1) continue;
    remedy = {remedy.change + Change("strategy.micro_batch", larger->job.strategy.micro_batch),
              *larger, trainer_changes(job, *larger)};
  }
  return remedies;
}

}  // namespace

std::optional<Result> outcome_of(const Change& change, const Scenario& scenario,
                                 const Solver& solve, const Catalog& catalog) {
  try {
    return solve(change.applied_to(scenario, catalog));
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const sim::LimitExceeded&) {
    return std::nullopt;
  }
}

std::vector<Remedy> first_of_each(const std::vector<Escalation>& escalations,
                                  const Scenario& scenario, const Job* from, const Solver& solve,
                                  const Context& context) {
  std::vector<std::optional<Remedy>> found(escalations.size());
  context.host.for_each(escalations.size(), [&](std::size_t kind) {
    for (const Change& change : escalations[kind]) {
      const std::optional<Result> result =
          change.settings().empty() ? std::nullopt
                                    : outcome_of(change, scenario, solve, context.catalog);
      if (!result) continue;
      found[kind] = {
          change, *result,
          from != nullptr ? trainer_changes(*from, *result) : std::vector<std::string>{}};
      return;
    }
  });
  std::vector<Remedy> remedies;
  for (std::optional<Remedy>& its : found) {
    if (its) remedies.push_back(std::move(*its));
  }
  return remedies;
}

std::vector<Escalation> ways_to_speed_up(const Scenario& scenario, Count max_devices,
                                         const Catalog& catalog) {
  std::vector<Escalation> ways;
  for (const char* key :
       {"micro_batch", "sharding", "recompute", "offload", "embeddings", "generation"})
    ways.push_back({Change::opening(scenario, {key})});
  ways.push_back(scenario.cluster ? larger_clusters(scenario, catalog)
                                  : higher_limits(scenario.limits, max_devices));
  return ways;
}

std::vector<Escalation> ways_to_fit(const Scenario& scenario, const Result& plan, Count max_devices,
                                    const Catalog& catalog) {
  std::vector<Escalation> ways{liger(plan.job)};
  // The search offloads only to a host whose memory is known.
  if (scenario.cluster && !generates(*scenario.workload) && !scenario.strategy.offload &&
      !plan.memory.host.capacity) {
    ways.push_back(more_offload(plan.job));
    // The last step moves the activations, which no library does.
    if (plan.job.stack.framework->library != Library::none) ways.back().pop_back();
  }
  std::ranges::move(ways_to_speed_up(scenario, max_devices, catalog), std::back_inserter(ways));
  ways.push_back(adapters(*scenario.workload));
  ways.push_back(lower_caps(*scenario.workload));
  return ways;
}

std::vector<Remedy> remedies_for(const Scenario& scenario, const Result& plan,
                                 const Context& context) {
  if (scenario.describes_strategy || too_large_to_search(scenario))
    return remedies_as_described(scenario, plan.job, context);
  const Solver fitting = [&](const Scenario& changed) {
    Result result = plan_on_cluster(changed, context);
    return result.memory.fits() ? std::optional(std::move(result)) : std::nullopt;
  };
  return first_of_each(ways_to_fit(scenario, plan, 0, context.catalog), scenario, &plan.job,
                       fitting, context);
}

}  // namespace rehearse
