#pragma once

#include <memory>
#include <optional>
#include <string>

#include "models/hardware/cluster.hpp"
#include "models/training/job/strategy.hpp"
#include "models/workload/blocks.hpp"

namespace rehearse {

/// The software choices of a workload, settled for one cluster.
struct SoftwareStack {
  Precision precision = Precision::bf16;
  const FrameworkProfile* framework = nullptr;
  AttentionKernel attention = AttentionKernel::flash2;
  bool compiled = false;
  bool fused_kernels = false;
  Loss loss = Loss::plain;
  Weights weights = Weights::master;
  ExpertDispatch expert_dispatch = ExpertDispatch::all_to_all;
  bool tuned = false;
  /// Its kernels have had little time, or few users, to be tuned for the hardware.
  bool young = false;
  /// One launch starts a whole pass.
  bool runs_graphs = false;
  bool expandable_segments = false;
  bool fp8_weights = false;
  /// Adam's moments are in bf16, beside wider weights.
  bool bf16_moments = false;
};

/// Without a master copy, nothing stands between the user's modules and the framework: gradients
/// are freed after each update, and each operation saves what its own gradient needs.
inline bool is_plain_loop(const SoftwareStack& stack) {
  return stack.framework->frees_gradients && stack.weights != Weights::master;
}

inline bool has_plain_modules(const SoftwareStack& stack) {
  return stack.framework->layers.plain_modules || is_plain_loop(stack);
}

/// A scenario with nothing left open.
struct Job {
  std::shared_ptr<const Workload> workload;
  std::shared_ptr<const Cluster> cluster;
  SoftwareStack stack;
  Strategy strategy;
};

SoftwareStack stack_for(const Workload& workload, const Cluster& cluster);

/// Fills each open key with the format's default, and an open `micro_batch` with 1.
Strategy with_defaults(const StrategyRequest& request, const SoftwareStack& stack,
                       const Cluster& cluster);

/// Keeps what depends on the replicas legal: the shard group, and a micro-batch no larger than it
/// was.
void set_data_degree(Strategy& strategy, Count data, Count context, Count global_batch);

Split split_of(const Job& job);

inline bool gathers_by_tensor(const Job& job) {
  return job.stack.framework->gathers_by_tensor &&
         effective_sharding(job.strategy) == Sharding::full;
}

inline Count training_devices(const Job& job) {
  return device_count(*job.cluster) - engine_devices(job.strategy);
}

/// Whether an engine keeps its share of the trainer's devices during the updates.
inline bool keeps_engine_awake(const Job& job) {
  const Workload& workload = *job.workload;
  return generates(workload) && trains(workload) && engine_devices(job.strategy) == 0 &&
         workload.generation.engine != EngineKind::transformers &&
         !workload.generation.sleep.value_or(job.stack.framework->engine_sleeps);
}

/// The most tokens of a micro-batch without padding: the longest sample beside usual ones.
inline Count token_budget(const Job& job) {
  return job.workload->seq_len + (job.strategy.micro_batch - 1) * filled_length(*job.workload);
}

/// Those of one replica in a pool, in one update.
inline Count samples_per_replica(const Job& job, std::size_t pool) {
  const std::vector<Count>& shares = job.strategy.batch_shares;
  return shares.empty() ? std::max<Count>(1, update_batch(*job.workload) / job.strategy.data)
                        : shares[pool];
}
/// Every legal micro-batch divides it.
Count largest_micro_batch(const Job& job);

inline Count micro_batch_count(const Job& job, std::size_t pool) {
  return samples_per_replica(job, pool) / job.strategy.micro_batch;
}
/// The most of any replica.
inline Count micro_batch_count(const Job& job) {
  const std::vector<Count>& shares = job.strategy.batch_shares;
  return micro_batch_count(job, std::ranges::max_element(shares) - shares.begin());
}

/// The parts of the job that exchange no gradients: its sites under DiLoCo, and else one.
inline Count island_count(const Job& job) {
  return job.strategy.sync == Sync::diloco ? site_count(*job.cluster) : 1;
}

/// Without a pipeline, every schedule is plain gradient accumulation.
inline PipelineShape pipeline_shape(const Job& job) {
  const Strategy& strategy = job.strategy;
  if (strategy.pipeline == 1) return {&kOneFOneB, 1, 1, micro_batch_count(job)};
  return {strategy.schedule, strategy.pipeline, strategy.virtual_stages, micro_batch_count(job),
          strategy.pipeline_flushes.value_or(1)};
}

/// The host cores that load the input, if all machines were like this one.
double loader_cores(const Job& job, const Machine& machine);

inline bool offloads_gradients(const Job& job) {
  return job.strategy.offload[Offload::optimizer] && job.stack.framework->offloads_gradients;
}

/// Reducers have nothing to do on a single node, where NCCL never reaches its network plugin.
Sync effective_sync(const Job& job);

/// How many devices share one copy of a group of parameters, and how many copies sum their
/// gradients.
struct Replication {
  Count shards;
  Count copies;
  auto operator<=>(const Replication&) const = default;
};
Replication replication_of(const Job& job, ParameterGroup group);

/// The size of each part of a trainable parameter's state.
struct StateWidths {
  Bytes weight;
  Bytes gradient;
  /// With the fp32 master weight of mixed precision.
  Bytes optimizer;
  /// A weight as it is gathered and computed with.
  Bytes working;
};
StateWidths state_widths(const Job& job);

}  // namespace rehearse
