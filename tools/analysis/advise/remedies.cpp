#include "tools/analysis/advise/remedies.hpp"

#include <algorithm>
#include <utility>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "models/training/simulator.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/interop/trainer_settings.hpp"
#include "tools/io/framework/frameworks.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/scenario/validation.hpp"

namespace rehearse {
namespace {

struct Change {
  std::string words;
  Job job;
};
/// Ever larger changes of one kind.
using Escalation = std::vector<Change>;

Escalation smaller_micro_batches(const Job& given) {
  Job job = given;
  Escalation steps;
  const Count current = job.strategy.micro_batch;
  for (const Count size : divisors_of(job.workload->global_batch / job.strategy.data)) {
    job.strategy.micro_batch = size;
    if (size < current) steps.insert(steps.begin(), {fmt::format("micro_batch: {}", size), job});
  }
  return steps;
}

Escalation more_recompute(const Job& given) {
  Job job = given;
  Escalation steps;
  const Recompute current =
      job.strategy.recompute_layers ? Recompute::selective : job.strategy.recompute;
  job.strategy.recompute_layers.reset();
  for (const Recompute level : all_of<Recompute>()) {
    job.strategy.recompute = level;
    if (level > current) steps.push_back({fmt::format("recompute: {}", name_of(level)), job});
  }
  return steps;
}

Escalation more_sharding(const Job& given) {
  Job job = given;
  Escalation steps;
  if (job.workload->model.recommender() != nullptr) {
    for (const Embeddings place : all_of<Embeddings>()) {
      job.strategy.embeddings = place;
      if (place > given.strategy.embeddings)
        steps.push_back({fmt::format("embeddings: {}", name_of(place)), job});
    }
    if (!steps.empty()) return steps;
  }
  if (replica_count(job.strategy) == 1) return steps;
  const Sharding current = job.strategy.sharding;
  for (const Sharding level : all_of<Sharding>()) {
    job.strategy.sharding = level;
    if (level > current && effective_sharding(job.strategy) == level) {
      steps.push_back({fmt::format("sharding: {}", name_of(level)), job});
    }
  }
  return steps;
}

Escalation more_offload(const Job& given) {
  Job job = given;
  Escalation steps;
  std::vector<std::string_view> parts;
  for (const Offload part : all_of<Offload>()) {
    parts.push_back(name_of(part));
    if (std::exchange(job.strategy.offload[part], true)) continue;
    steps.push_back({fmt::format("offload: [{}]", fmt::join(parts, ", ")), job});
  }
  return steps;
}

Escalation liger(const Job& given) {
  if (!could_use_liger(given)) return {};
  auto workload = std::make_shared<Workload>(*given.workload);
  add_liger(*workload);
  return {{"software: {loss: fused, fused_kernels: true}",
           {workload, given.cluster, stack_for(*workload, *given.cluster), given.strategy}}};
}

Escalation adapters(const Job& given) {
  Job job = given;
  Escalation steps;
  Workload workload = *job.workload;
  for (const FinetuneMethod method : all_of<FinetuneMethod>()) {
    if (method <= workload.finetune.method || workload.model.layer_stack == nullptr) continue;
    set_method(workload, method);
    job.workload = std::make_shared<const Workload>(workload);
    job.stack = stack_for(workload, *job.cluster);
    steps.push_back({fmt::format("finetune: {{method: {}}}", name_of(method)), job});
  }
  return steps;
}

/// More replicas hold less each only when the state is sharded over them.
Escalation more_devices(const Job& job) {
  Escalation steps;
  const Cluster& given = *job.cluster;
  if (given.pools.size() > 1 || given.network) return steps;
  for (Count factor = 2; factor <= 64 && device_count(given) * factor <= kMaxDevices; factor *= 2) {
    Cluster cluster = given;
    Pool& pool = cluster.pools.front();
    std::string words;
    if (cluster.torus) {
      words = fmt::format("slices: {}", cluster.torus->slices *= factor);
      pool.nodes *= factor;
    } else if (pool.machine.nics) {
      words = fmt::format("nodes: {}", pool.nodes *= factor);
    } else {
      if (pool.machine.devices * factor > (pool.machine.provider.empty() ? 16 : 8)) break;
      words = fmt::format("devices: {}", pool.machine.devices *= factor);
      for (auto* price : {&pool.machine.price.on_demand, &pool.machine.price.spot}) {
        if (*price) **price *= factor;
      }
    }
    Change change{words, job};
    change.job.cluster = std::make_shared<const Cluster>(std::move(cluster));
    Strategy& strategy = change.job.strategy;
    set_data_degree(strategy, strategy.data * factor, strategy.context, job.workload->global_batch);
    strategy.shard_group = replica_count(strategy);
    steps.push_back(change);
    for (const Change& sharded : more_sharding(change.job))
      steps.push_back({words + ", " + sharded.words, sharded.job});
  }
  return steps;
}

constexpr std::array<Escalation (*)(const Job&), 7> kEscalations{
    smaller_micro_batches, more_sharding, more_recompute, liger,
    more_offload,          more_devices,  adapters};
/// The first ones change neither the hardware nor what is trained.
constexpr std::size_t kPlainEscalations = 4;

/// Without the steps that the job's library cannot take.
Escalation steps_of(std::size_t kind, const Job& job) {
  Escalation steps = kEscalations.at(kind)(job);
  if (job.stack.framework->library == Library::none) return steps;
  const Support support = Support::for_search(job);
  if (support.supports(job))
    std::erase_if(steps, [&](const Change& its) { return !support.supports(its.job); });
  return steps;
}

std::optional<Remedy> first_that_fits(const Escalation& steps, const std::string& before,
                                      const Context& context, Fit wanted) {
  for (const Change& change : steps) {
    if (validate_strategy(change.job)) continue;
    const Simulator simulator(change.job.workload, change.job.cluster, context.coefficients);
    if (simulator.memory(change.job).fit() > wanted) continue;
    try {
      // A micro-batch of 1 is often only what was left when none fitted.
      const Job job = change.job.strategy.micro_batch == 1
                          ? simulator.with_best_micro_batch(change.job)
                          : change.job;
      const bool grew = job.strategy.micro_batch > change.job.strategy.micro_batch;
      std::string words = before + change.words;
      if (grew)
        words = boost::erase_first_copy(words, "micro_batch: 1, ") +
                fmt::format(", micro_batch: {}", job.strategy.micro_batch);
      return Remedy{words, predict(job, context)};
    } catch (const sim::LimitExceeded&) {
      return std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Remedy> remedies_for(const Job& job, const Context& context, Fit wanted) {
  std::vector<Remedy> remedies;
  Change piled{"", job};
  std::array<bool, kEscalations.size()> found{};
  for (std::size_t next = 0; next <= kPlainEscalations; ++next) {
    std::array<std::optional<Remedy>, kEscalations.size()> fitting;
    context.host.for_each(kEscalations.size(), [&](std::size_t kind) {
      if (kind >= next && !found[kind])
        fitting[kind] = first_that_fits(steps_of(kind, piled.job), piled.words, context, wanted);
    });
    for (std::size_t kind = next; kind < kEscalations.size(); ++kind) {
      found[kind] = found[kind] || fitting[kind].has_value();
      if (fitting[kind]) remedies.push_back(std::move(*fitting[kind]));
    }
    if (next == kPlainEscalations ||
        std::ranges::any_of(std::span(found).first(kPlainEscalations), std::identity()))
      break;
    const Escalation steps = steps_of(next, piled.job);
    if (!steps.empty() && !validate_strategy(steps.back().job)) {
      piled = {piled.words + steps.back().words + ", ", steps.back().job};
    }
  }
  for (Remedy& remedy : remedies) remedy.in_library = trainer_changes(job, remedy.result);
  return remedies;
}

}  // namespace rehearse
