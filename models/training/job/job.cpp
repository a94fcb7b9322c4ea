#include "models/training/job/job.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rehearse {
namespace {

Precision best_precision(const Cluster& cluster) {
  for (const Precision precision : {Precision::bf16, Precision::fp16}) {
    const auto has_it = [&](const Pool& pool) {
      return peak_of(accelerator_of(pool), precision).has_value();
    };
    if (std::ranges::all_of(cluster.pools, has_it)) return precision;
  }
  return Precision::fp32;
}

AttentionKernel best_attention(const Workload& workload, const Cluster& cluster,
                               const SoftwareStack& stack) {
  // The fused kernels take 16-bit inputs.
  if (!is_mixed(stack.precision) && !cluster.torus) return AttentionKernel::unfused;
  AttentionKernel best = stack.framework->newest_attention;
  // Padded or packed samples need a mask, or FlashAttention 2's kernel for unequal lengths.
  if (stack.framework->layers.plain_modules && (workload.packing || workload.mean_seq_len))
    best = std::min(best, AttentionKernel::flash2);
  for (const Pool& pool : cluster.pools) best = std::min(best, accelerator_of(pool).best_attention);
  return best;
}

/// Frozen weights are loaded in 16 bits, whatever is done with those that are trained.
Weights usual_weights(const Workload& workload, const FrameworkProfile& framework) {
  return workload.finetune.method == FinetuneMethod::full ? framework.weights : Weights::master;
}

Precision usual_gradient_precision(const SoftwareStack& stack, bool pipelined) {
  if (stack.precision == Precision::fp64) return Precision::fp64;

  const bool widens = stack.framework->sends_fp32_gradients[stack.precision] ||
                      (pipelined && stack.framework->pipelines_in_fp32[stack.precision]);
  if (!is_mixed(stack.precision) || (widens && stack.weights != Weights::pure))
    return Precision::fp32;
  return stack.precision == Precision::fp16 ? Precision::fp16 : Precision::bf16;
}

Bytes gradient_width(const Job& job) {
  const Bytes weight = working_width(job.stack.precision);
  if (!is_mixed(job.stack.precision) || job.stack.weights == Weights::pure) return weight;
  if (job.stack.weights == Weights::autocast) return width_of(Precision::fp32);
  const Bytes gradient = job.stack.framework->stores_gradients_as_sent
                             ? std::max(weight, width_of(job.strategy.gradient_precision))
                             : weight;

  const bool both = job.stack.framework->keeps_narrow_gradients && gradient > weight;
  return both ? gradient + weight : gradient;
}

/// The length that a pass takes the time of. Replicas wait for the one with the longest sequence,
/// in every pass if they exchange state in it, and else once a step.
Count padded_length(const Job& job) {
  const Workload& workload = *job.workload;
  if (filled_length(workload) == workload.seq_len) return 0;
  // TRL pads all the responses of a step alike.
  if (generates(workload))
    return job.stack.framework->removes_padding
               ? filled_length(workload)
               : std::llround(longest_of(workload, workload.global_batch));
  const Strategy& strategy = job.strategy;
  const Count sequences = strategy.micro_batch * sequences_per_sample(workload);
  const double own = longest_of(workload, sequences);
  const Count passes = effective_sharding(strategy) >= Sharding::gradients
                           ? 1
                           : std::max<Count>(1, micro_batch_count(job));
  const double length =
      own + (longest_of(workload, sequences * strategy.data) - own) / std::sqrt(passes);
  return std::min(ceil_div(std::llround(length), 8) * 8, workload.seq_len);
}

/// DeepEP reaches other nodes by RDMA alone.
bool can_run_deepep(const Cluster& cluster) {
  const Pool& pool = cluster.pools.front();
  if (kind_of(cluster) != DeviceKind::gpu || !pool.machine.nics ||
      device_count(cluster) <= scale_up_domain_size(cluster, pool))
    return true;
  const Transport transport = pool.machine.nics->transport;
  return transport == Transport::infiniband || transport == Transport::roce ||
         transport == Transport::efa;
}

/// A generation's kernels take about two years to reach ordinary jobs. ROCm and PyTorch on XLA run
/// code that was tuned for other hardware.
bool is_young(const Workload& workload, const Accelerator& device, const SoftwareStack& stack) {
  if (workload.tuned) return false;
  return (device.year && workload.year < *device.year + 2) || needs_rocm(device) ||
         (device.kind == DeviceKind::tpu && !stack.framework->compiles_to_graphs);
}

}  // namespace

SoftwareStack stack_for(const Workload& workload, const Cluster& cluster) {
  const DeviceKind kind = kind_of(cluster);
  SoftwareStack stack;

  stack.precision = workload.precision.value_or(best_precision(cluster));
  stack.framework = workload.frameworks[kind];
  const bool falls_back =
      stack.framework->layers.plain_modules && workload.model.details.lacks_sdpa;
  stack.attention = workload.attention.value_or(
      falls_back ? AttentionKernel::unfused : best_attention(workload, cluster, stack));
  stack.compiled = workload.compiled.value_or(kind == DeviceKind::tpu || stack.framework->compiles);
  const std::string& family = workload.model.details.family;
  stack.fused_kernels =
      workload.fused_kernels.value_or(stack.framework->kernels == Fusion::fused) &&
      serves_family(stack.framework->fuses_kernels_of, family);
  if (workload.loss != Loss::fused || serves_family(stack.framework->fuses_loss_of, family))
    stack.loss = workload.loss;
  if (stack.loss == Loss::plain && stack.framework->chunks_loss) stack.loss = Loss::chunked;
  stack.weights = workload.weights.value_or(usual_weights(workload, *stack.framework));
  if (can_run_deepep(cluster)) stack.expert_dispatch = stack.framework->expert_dispatch;
  stack.tuned = workload.tuned;
  stack.young = is_young(workload, accelerator_of(cluster), stack);
  stack.runs_graphs = kind == DeviceKind::tpu
                          ? stack.compiled
                          : (stack.compiled || stack.framework->kernels == Fusion::compiled) &&
                                stack.framework->compiles_to_graphs;
  // vLLM's sleep mode rules them out.
  stack.expandable_segments =
      kind == DeviceKind::gpu && !generates(workload) &&
      workload.expandable_segments.value_or(stack.framework->expandable_segments);
  stack.fp8_weights =
      stack.precision == Precision::fp8 && workload.finetune.method != FinetuneMethod::qlora &&
      workload.fp8_weights.value_or(workload.tuned && stack.framework->tunes_fp8_weights);
  stack.bf16_moments = workload.optimizer_precision == OptimizerPrecision::bf16 &&
                       workload.optimizer == Optimizer::adam && is_mixed(stack.precision) &&
                       stack.weights != Weights::pure;
  return stack;
}

Strategy with_defaults(const StrategyRequest& request, const SoftwareStack& stack,
                       const Cluster& cluster) {
  Strategy strategy;
  for_each_key(
      [](const auto& key, auto& settled, const auto& pinned) {
        // A key that may stay absent has no default.
        if constexpr (requires { settled.has_value(); }) {
          settled = pinned;
        } else {
          settled = pinned.value_or(key.usual);
        }
      },
      strategy, request);
  if (!request.data)
    strategy.data = std::max<Count>(
        1, (device_count(cluster) - engine_devices(strategy)) / devices_per_replica(strategy));
  if (!request.sequence_parallel)
    strategy.sequence_parallel = stack.framework->sequence_parallel && strategy.tensor > 1;
  if (!request.expert_tensor) strategy.expert_tensor = strategy.tensor;
  if (!request.schedule && request.virtual_stages > 1) strategy.schedule = &kInterleaved;
  if (!request.virtual_stages)
    strategy.virtual_stages = std::max<Count>(1, strategy.schedule->chunks);
  const bool is_diloco = strategy.sync == Sync::diloco;
  if (!request.shard_group)
    strategy.shard_group =
        std::max<Count>(1, replica_count(strategy) / (is_diloco ? site_count(cluster) : 1));
  if (!request.order && strategy.pipeline > 1 && (is_diloco || !strategy.batch_shares.empty()))
    strategy.order = kDataOutermost;
  if (!request.expert_dispatch && strategy.expert > 1)
    strategy.expert_dispatch = stack.expert_dispatch;
  if (!request.gradient_precision)
    strategy.gradient_precision = usual_gradient_precision(stack, strategy.pipeline > 1);
  if (is_diloco) {
    // That of INTELLECT-1.
    constexpr Count kUsualSyncSteps = 100;
    strategy.sync_steps = request.sync_steps.value_or(kUsualSyncSteps);
    strategy.sync_precision = request.sync_precision.value_or(Precision::fp32);
  }
  return strategy;
}

Count largest_micro_batch(const Job& job) {
  Count largest = 0;
  for (std::size_t pool = 0; pool < job.cluster->pools.size(); ++pool)
    largest = std::gcd(largest, samples_per_replica(job, pool));
  return largest;
}

void set_data_degree(Strategy& strategy, Count data, Count context, Count global_batch) {
  const bool over_all = strategy.shard_group == replica_count(strategy);
  strategy.data = data;
  strategy.context = context;
  strategy.shard_group = over_all ? data * context : std::gcd(strategy.shard_group, data * context);
  strategy.micro_batch = std::gcd(strategy.micro_batch, std::max<Count>(1, global_batch / data));
}

Split split_of(const Job& job) {
  const Strategy& strategy = job.strategy;
  const SoftwareStack& stack = job.stack;
  const Weights weights = is_mixed(stack.precision) ? stack.weights : Weights::master;
  constexpr Bytes kEndless{1e30};
  const Machine& machine = job.cluster->pools.front().machine;
  const bool has_tables = job.workload->model.recommender() != nullptr;
  LayerCode code = stack.framework->layers;
  code.plain_modules = has_plain_modules(stack);
  return {.micro_batch = strategy.micro_batch,
          // Only tables are cut by the data degree, so that other models share one cost for all.
          .data = has_tables ? strategy.data : 1,
          .tensor = strategy.tensor,
          .context = strategy.context,
          .expert = strategy.expert,
          .expert_tensor = strategy.expert_tensor,
          .ends_apart = pipeline_shape(job).ends_apart(),
          .sequence_parallel = strategy.sequence_parallel && strategy.tensor > 1,
          .sharded_embeddings = shards_tables(strategy),
          .host_embeddings = strategy.embeddings == Embeddings::host,
          .device_memory = has_tables ? device_memory(machine).value_or(kEndless) : Bytes{},
          .host_memory =
              has_tables ? machine.host_memory.value_or(kEndless) / machine.devices : Bytes{},
          .recomputes_dense_mlp = job.stack.framework->recomputes_dense_mlp,
          .selective_by_operator =
              stack.framework->selective_by_operator || stack.attention != AttentionKernel::unfused,
          .keeps_matmul_results = stack.framework->selective_by_operator,
          .keeps_projections =
              stack.framework->offloads_projections && strategy.offload[Offload::activations],
          .precision = job.stack.precision,
          .fp8_weights = stack.fp8_weights,
          .attention = job.stack.attention,
          .gradient_width = gradient_width(job),
          .length = padded_length(job),
          .longest = generates(*job.workload) && stack.framework->removes_padding
                         ? ceil_div(token_budget(job), strategy.micro_batch)
                         : 0,
          .weights = weights,
          // FSDP casts the weights as it gathers them, and then all is in 16 bits.
          .casts = weights == Weights::autocast &&
                   (strategy.sharding == Sharding::none || replica_count(strategy) == 1),
          .code = code,
          .unfused_modules = code.plain_modules && !stack.compiled && !stack.fused_kernels,
          .fused_loss = stack.loss == Loss::fused};
}

double loader_cores(const Job& job, const Machine& machine) {
  // Only the first stage loads. On a single node, it has the cores of the other stages too.
  return cores_per_device(machine) * device_count(*job.cluster) /
         (node_count(*job.cluster) == 1 ? 1 : job.strategy.pipeline);
}

Sync effective_sync(const Job& job) {
  const bool idle = job.strategy.sync == Sync::reduction_server && node_count(*job.cluster) == 1;
  return idle ? Sync::all_reduce : job.strategy.sync;
}

Replication replication_of(const Job& job, ParameterGroup group) {
  const Strategy& strategy = job.strategy;
  const bool dense = group == ParameterGroup::dense;
  const Count holders =
      (dense ? replica_count(strategy) : expert_replica_count(strategy)) / island_count(job);
  if (strategy.sharding == Sharding::none) return {1, holders};
  // Experts are sharded among those of their holders that lie in the same shard group.
  const Count spread = strategy.expert * strategy.expert_tensor;
  const Count in_group = std::max<Count>(1, strategy.shard_group * strategy.tensor / spread);
  const Count shards = dense ? strategy.shard_group : std::gcd(in_group, holders);
  return {shards, std::max<Count>(1, holders / shards)};
}

StateWidths state_widths(const Job& job) {
  const auto& layers = job.workload->model.layer_stack;
  // Row-wise Adagrad is for embedding tables; other weights get the ordinary kind.
  const Optimizer optimizer = job.workload->optimizer == Optimizer::rowwise_adagrad
                                  ? Optimizer::adagrad
                                  : job.workload->optimizer;
  Bytes state =
      state_per_parameter(optimizer, layers ? static_cast<double>(layers->stack.hidden) : 512);
  const Bytes weight = working_width(job.stack.precision);
  const Bytes wide = width_of(Precision::fp32);
  if (!is_mixed(job.stack.precision))
    return {weight, gradient_width(job), state * (weight / wide), weight};
  if (job.stack.weights == Weights::pure)
    return {weight, weight, optimizer == Optimizer::adam_8bit ? state : state * (weight / wide),
            weight};
  if (job.stack.bf16_moments) state *= weight / wide;
  // Where only the optimizer is sharded, the fp32 weights are sharded with it.
  const Sharding sharding = effective_sharding(job.strategy);
  if (job.stack.weights == Weights::autocast &&
      (sharding == Sharding::none || sharding == Sharding::full ||
       replica_count(job.strategy) == 1))
    return {wide, gradient_width(job), state, weight};
  return {weight, gradient_width(job), optimizer == Optimizer::none ? state : state + wide, weight};
}

}  // namespace rehearse
