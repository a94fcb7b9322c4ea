#include "tools/analysis/advise/remedies.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "models/training/job_check.hpp"
#include "models/training/simulator.hpp"

namespace rehearse {
namespace {

struct Change {
  std::string words;
  Job job;
};
/// Ever larger changes of one kind.
using Ladder = std::vector<Change>;

Ladder smaller_micro_batches(const Job& given) {
  Job job = given;
  Ladder ladder;
  const Count current = job.strategy.micro_batch;
  for (const Count size : divisors_of(job.workload->global_batch / job.strategy.data)) {
    job.strategy.micro_batch = size;
    if (size < current) ladder.insert(ladder.begin(), {fmt::format("micro_batch: {}", size), job});
  }
  return ladder;
}

Ladder more_recompute(const Job& given) {
  Job job = given;
  Ladder ladder;
  const Recompute current =
      job.strategy.recompute_layers ? Recompute::selective : job.strategy.recompute;
  job.strategy.recompute_layers.reset();
  for (const Recompute level : all_of<Recompute>()) {
    job.strategy.recompute = level;
    if (level > current) ladder.push_back({fmt::format("recompute: {}", name_of(level)), job});
  }
  return ladder;
}

Ladder more_sharding(const Job& given) {
  Job job = given;
  Ladder ladder;
  if (replica_count(job.strategy) == 1) return ladder;
  if (job.workload->model.recommender() != nullptr &&
      job.strategy.embeddings == Embeddings::replicated) {
    job.strategy.embeddings = Embeddings::sharded;
    return {{"embeddings: sharded", job}};
  }
  const Sharding current = job.strategy.sharding;
  for (const Sharding level : all_of<Sharding>()) {
    job.strategy.sharding = level;
    if (level > current && effective_sharding(job.strategy) == level) {
      ladder.push_back({fmt::format("sharding: {}", name_of(level)), job});
    }
  }
  return ladder;
}

Ladder more_offload(const Job& given) {
  Job job = given;
  Ladder ladder;
  std::vector<std::string_view> parts;
  for (const Offload part : all_of<Offload>()) {
    parts.push_back(name_of(part));
    if (std::exchange(job.strategy.offload[part], true)) continue;
    ladder.push_back({fmt::format("offload: [{}]", fmt::join(parts, ", ")), job});
  }
  return ladder;
}

Ladder adapters(const Job& given) {
  Job job = given;
  Ladder ladder;
  Workload workload = *job.workload;
  for (const FinetuneMethod method : all_of<FinetuneMethod>()) {
    if (method <= workload.finetune.method || workload.model.transformer() == nullptr) continue;
    workload.finetune.method = method;
    job.workload = std::make_shared<const Workload>(workload);
    ladder.push_back({fmt::format("finetune: {{method: {}}}", name_of(method)), job});
  }
  return ladder;
}

/// More replicas hold less each only when the state is sharded over them.
Ladder more_devices(const Job& job) {
  Ladder ladder;
  const Cluster& given = *job.cluster;
  if (given.pools.size() > 1 || given.network) return ladder;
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
      if (pool.machine.devices * factor > 16) break;
      words = fmt::format("devices: {}", pool.machine.devices *= factor);
    }
    Change change{words, job};
    change.job.cluster = std::make_shared<const Cluster>(std::move(cluster));
    Strategy& strategy = change.job.strategy;
    set_data_degree(strategy, strategy.data * factor, strategy.context, job.workload->global_batch);
    strategy.shard_group = replica_count(strategy);
    ladder.push_back(change);
    for (const Change& sharded : more_sharding(change.job))
      ladder.push_back({words + ", " + sharded.words, sharded.job});
  }
  return ladder;
}

constexpr std::array<Ladder (*)(const Job&), 6> kLadders{
    smaller_micro_batches, more_sharding, more_recompute, more_offload, more_devices, adapters};
/// The first ones change neither the hardware nor what is trained.
constexpr std::size_t kPlainLadders = 3;

std::optional<Remedy> first_that_fits(const Ladder& ladder, const std::string& before,
                                      const Coefficients& coefficients) {
  for (const Change& change : ladder) {
    if (strategy_objection(change.job)) continue;
    const Simulator simulator(change.job.workload, change.job.cluster, coefficients);
    if (!simulator.memory(change.job).fits()) continue;
    try {
      // A micro-batch of 1 is often only what was left when none fitted.
      const Job job = change.job.strategy.micro_batch == 1
                          ? simulator.with_best_micro_batch(change.job)
                          : change.job;
      const bool grew = job.strategy.micro_batch > change.job.strategy.micro_batch;
      return Remedy{before + change.words +
                        (grew ? fmt::format(", micro_batch: {}", job.strategy.micro_batch) : ""),
                    simulator.simulate(job)};
    } catch (const sim::LimitExceeded&) {
      return std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Remedy> remedies_for(const Job& job, const Coefficients& coefficients) {
  std::vector<Remedy> remedies;
  Change piled{"", job};
  std::array<bool, kLadders.size()> found{};
  for (std::size_t next = 0; next <= kPlainLadders; ++next) {
    for (std::size_t kind = next; kind < kLadders.size(); ++kind) {
      auto remedy = found[kind]
                        ? std::nullopt
                        : first_that_fits(kLadders[kind](piled.job), piled.words, coefficients);
      if (remedy) remedies.push_back(std::move(*remedy));
      found[kind] = found[kind] || remedy.has_value();
    }
    if (next == kPlainLadders ||
        std::ranges::any_of(std::span(found).first(kPlainLadders), std::identity()))
      break;
    const Ladder ladder = kLadders[next](piled.job);
    if (!ladder.empty() && !strategy_objection(ladder.back().job)) {
      piled = {piled.words + ladder.back().words + ", ", ladder.back().job};
    }
  }
  return remedies;
}

}  // namespace rehearse
