#include "models/training/lowering/data_parallel_policy.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {
namespace {

constexpr Table<ParameterGroup, ProcessGroupKind> kShardGroups{
    {ProcessGroupKind::shards, ProcessGroupKind::expert_shards}};
constexpr Table<ParameterGroup, ProcessGroupKind> kCopyGroups{
    {ProcessGroupKind::copies, ProcessGroupKind::expert_copies}};

/// Fully sharded frameworks wrap each layer, whatever their bucket for gradients.
constexpr Bytes kSmallestUnit = 16 * kMiB;

bool copies_through_host(const Cluster& cluster) {
  const Machine& machine = cluster.pools.front().machine;
  return machine.devices > 1 && machine.interconnect.goes_through_host();
}

Seconds negotiation_time(const SoftwareStack& stack, const Cluster& cluster,
                         const Coefficients& c) {
  const std::optional<Nics>& nics = cluster.pools.front().machine.nics;
  if (!stack.framework->negotiates || node_count(cluster) == 1 || cluster.torus || !nics) return {};
  return kMicrosecond * c("host.negotiation", name_of(nics->transport));
}

/// A ring moves at the pace of its slowest hop. In a step, unlike in a test of the network, each
/// rank's proxy thread and each link has other work, so that more nodes have a slower one. An
/// all-reduce escapes this, since it goes by trees and in a few large pieces.
Congestion congestion_of(const Job& job, Count members, Count stride,
                         const StepConstants& constants) {
  const auto size = static_cast<double>(members);
  const double domains = std::min(
      size, size * stride / scale_up_domain_size(*job.cluster, job.cluster->pools.front()));
  const double doublings = std::log2(std::max(domains / 2, 1.0));
  return {1 + constants.loaded_step * doublings, 1 + constants.shared_fabric * doublings};
}

}  // namespace

double pace_of(const SoftwareStack& stack, const Cluster& cluster, const Coefficients& c) {
  // The largest of n draws lies about sqrt(2 ln n) deviations out if they are normal, as speeds
  // are, and ln n if they are exponential, as pauses are.
  const double draws = std::log(device_count(cluster));
  return 1 / (1 + c("device.scatter", name_of(kind_of(cluster))) * std::sqrt(2 * draws) +
              (stack.tuned || cluster.torus ? 0 : c("host.jitter") * draws));
}

StepConstants::StepConstants(const SoftwareStack& stack, const Cluster& cluster,
                             const Coefficients& c)
    : pace(pace_of(stack, cluster, c)),
      per_step(kMicrosecond * c("host.step", stack.runs_graphs ? "compiled" : "")),
      per_pass(kMicrosecond * c("host.pass")),
      per_collective(kMicrosecond * c("host.collective", host_style_of(stack)) *
                     host_slowdown(accelerator_of(cluster), c)),
      per_sharded_tensor(kMicrosecond * c("host.sharded_tensor")),
      per_sharded_unit(stack.framework->hooks_sharded_units && !stack.runs_graphs
                           ? kMicrosecond * c("host.sharded_unit") *
                                 host_slowdown(accelerator_of(cluster), c)
                           : Seconds{}),
      per_negotiated_tensor(negotiation_time(stack, cluster, c)),
      host_sharpness(c("host.sharpness")),
      optimizer_traffic(c("optimizer.traffic", optimizer_style_of(stack))),
      host_update_rate(kGigabytePerSecond * c("host.update_rate")),
      interference(c("overlap.interference",
                     copies_through_host(cluster) ? "through_host" : name_of(kind_of(cluster)))),
      hidden_tensor_share(c("overlap.tensor", cluster.torus ? "tpu" : stack.framework->fitted_as)),
      unasked_tensor_share(cluster.torus ? c("overlap.unasked") * hidden_tensor_share : 0),
      hidden_expert_share(c("overlap.experts")),
      loaded_step(stack.tuned || cluster.torus ? 0 : c("collective.loaded_step")),
      shared_fabric(stack.tuned || cluster.torus ? 0 : c("collective.shared_fabric")),
      skew_in_domain(c("collective.skew")),
      skew_across_domains(c("collective.skew", "network")) {}

DataParallelPolicy::DataParallelPolicy(const Job& job, const StepConstants& constants)
    : job_(job),
      constants_(constants),
      replication_{{replication_of(job, ParameterGroup::dense),
                    replication_of(job, ParameterGroup::expert)}},
      widths_(state_widths(job)) {
  const Strategy& strategy = job.strategy;
  const FrameworkProfile& framework = *job.stack.framework;
  const bool sharded = replication_[ParameterGroup::dense].shards > 1 ||
                       replication_[ParameterGroup::expert].shards > 1;
  const Sharding sharding = sharded ? effective_sharding(strategy) : Sharding::none;
  gathers_every_pass_ = sharding == Sharding::full;
  fetches_every_pass_ = gathers_every_pass_ || strategy.offload[Offload::parameters];
  reduces_every_pass_ = sharding >= Sharding::gradients || offloads_gradients(job);
  gathers_updates_ = sharded && !gathers_every_pass_;
  overlaps_ =
      strategy.overlap_gradients && (strategy.pipeline == 1 || framework.overlaps_in_pipeline);
  gather_overlaps_ = overlaps_ && framework.overlaps_gather && !fetches_every_pass_;

  // What crosses between TPU slices goes through the hosts, and XLA does not fetch it ahead.
  const bool crosses_slices = job.cluster->torus && strategy.shard_group * strategy.tensor >
                                                        product_of(job.cluster->torus->shape);
  // DeepSpeed prefetches by the order of the last pass, which a loop over experts changes.
  const bool changes_order = framework.gathers_by_tensor && framework.layers.loops_over_experts &&
                             experts_of(job.workload->model) != nullptr;
  blocks_ = !strategy.overlap_gradients ||
            (gathers_every_pass_ && (!framework.prefetches || crosses_slices || changes_order));
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    const Count stride =
        group == ParameterGroup::dense ? strategy.tensor : strategy.expert * strategy.expert_tensor;
    among_shards_[group] = congestion_of(job, replication_[group].shards, stride, constants);
  }
  // XLA sums the slices' shards after its loop over the layers.
  sums_copies_late_ = sharded && strategy.sync == Sync::all_reduce && job.cluster->torus &&
                      job.cluster->torus->slices > 1;
  bucket_ = fetches_every_pass_ ? kSmallestUnit : framework.gradient_bucket;
  if (gathers_updates_ && framework.scales_buckets) {
    bucket_ = std::max(bucket_, 1e6 * replication_[ParameterGroup::dense].shards *
                                    width_of(strategy.gradient_precision));
  }
}

double DataParallelPolicy::shard_of(const Table<ParameterGroup, double>& amounts) const {
  double sum = 0;
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    sum += amounts[group] / replication_[group].shards;
  }
  return sum;
}

Transfer DataParallelPolicy::in_buckets(Operation operation, Bytes bytes,
                                        const Footprint& blocks) const {
  if (moves_by_tensor()) return {operation, bytes, std::max(blocks.tensors, 1.0)};
  // A tensor is never cut, and a sharded layer moves as one unit.
  const double most = fetches_every_pass_ || reduces_every_pass_
                          ? 1
                          : std::max(gathers_updates_ ? blocks.units : blocks.tensors, 1.0);
  return {operation, bytes, std::clamp(std::floor(bytes / bucket_), 1.0, most)};
}

CommOp DataParallelPolicy::among_shards(ParameterGroup group, Operation operation, Bytes bytes,
                                        const Footprint& blocks) const {
  CommOp op{kShardGroups[group], in_buckets(operation, bytes, blocks)};
  op.transfer.congestion = among_shards_[group];
  return op;
}

void DataParallelPolicy::add_gathers(const Footprint& blocks, bool with_frozen,
                                     CommOps& ops) const {
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    const Bytes bytes = blocks.trainable[group] * widths_.working +
                        (with_frozen ? blocks.frozen_bytes[group] : Bytes{});
    if (replication_[group].shards == 1 || bytes == Bytes{}) continue;
    ops.push_back(among_shards(group, Operation::all_gather, bytes, blocks));
  }
}

void DataParallelPolicy::add_weight_fetch(const Footprint& blocks, CommOps& ops) const {
  if (job_.strategy.offload[Offload::parameters]) {
    Bytes bytes;
    for (const ParameterGroup group : all_of<ParameterGroup>()) {
      bytes += (blocks.trainable[group] * widths_.weight + blocks.frozen_bytes[group]) /
               (gathers_every_pass_ ? replication_[group].shards : 1);
    }
    if (bytes > Bytes{}) ops.push_back({ProcessGroupKind::host, {Operation::from_host, bytes}});
  }
  if (gathers_every_pass_ || fetches_first_pass()) add_gathers(blocks, gathers_every_pass_, ops);
}

void DataParallelPolicy::add_reduction(const Footprint& blocks, bool last, CommOps& ops) const {
  const Sync sync = effective_sync(job_);
  const Bytes sent = width_of(job_.strategy.gradient_precision);
  // Unsharded gradients add up on the host, and are reduced once.
  const bool scatters = last || effective_sharding(job_.strategy) >= Sharding::gradients;
  Bytes offloaded;
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    const Bytes bytes = blocks.trainable[group] * sent;
    if (bytes == Bytes{}) continue;
    const Replication replication = replication_[group];
    const auto add = [&](ProcessGroupKind group_kind, Operation operation, Bytes amount) {
      ops.push_back({group_kind, in_buckets(operation, amount, blocks)});
    };
    if (replication.shards > 1 && scatters)
      ops.push_back(among_shards(group, Operation::reduce_scatter, bytes, blocks));
    offloaded += bytes / (scatters ? replication.shards : 1);
    if (!last) continue;
    if (sync == Sync::parameter_server) {
      add(kCopyGroups[group], Operation::push, bytes);
      add(kCopyGroups[group], Operation::pull, bytes);
    } else if (replication.copies > 1 && !sums_copies_late_) {
      add(kCopyGroups[group],
          sync == Sync::reduction_server ? Operation::via_reducers : Operation::all_reduce,
          bytes / replication.shards);
    }
  }
  if (job_.strategy.offload[Offload::optimizer] && (last || offloads_gradients(job_)) &&
      offloaded > Bytes{}) {
    ops.push_back({ProcessGroupKind::host, {Operation::to_host, offloaded}});
  }
}

void DataParallelPolicy::add_late_reduction(const Footprint& blocks, CommOps& ops) const {
  if (!reduces_in_last_pass()) add_reduction(blocks, true, ops);
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    const Bytes bytes = blocks.trainable[group] * width_of(job_.strategy.gradient_precision) /
                        replication_[group].shards;
    if (sums_copies_late_ && replication_[group].copies > 1 && bytes > Bytes{})
      ops.push_back({kCopyGroups[group], {Operation::all_reduce, bytes}});
  }
}

void DataParallelPolicy::add_update(const Footprint& blocks, CommOps& ops) const {
  const Offloads& offload = job_.strategy.offload;
  const Bytes updated = shard_of(blocks.trainable) * widths_.weight;
  if (offload[Offload::optimizer] != offload[Offload::parameters] && updated > Bytes{}) {
    ops.push_back(
        {ProcessGroupKind::host,
         {offload[Offload::optimizer] ? Operation::from_host : Operation::to_host, updated}});
  }
  if (gathers_updates_ && !gather_overlaps_) add_gathers(blocks, false, ops);
  if (job_.strategy.sync != Sync::diloco) return;
  // Each step bears its share of one outer step, in which each device sends its slice of the
  // change. Copies within a site then gather the slices, which is left out as far faster.
  const double share = 1.0 / *job_.strategy.sync_steps;
  double slice = 0;
  for (const ParameterGroup group : all_of<ParameterGroup>())
    slice += blocks.trainable[group] / (replication_[group].shards * replication_[group].copies);
  if (slice > 0)
    ops.push_back(
        {ProcessGroupKind::sites,
         {Operation::all_reduce, slice * share * width_of(*job_.strategy.sync_precision), share}});
}

Seconds DataParallelPolicy::optimizer_time(const Footprint& blocks, const Machine& machine,
                                           const DeviceModel& device) const {
  if (job_.workload->optimizer == Optimizer::none) return {};
  // Dense table gradients are read and cleared whole; sparse ones were applied as they came.
  const Bytes tables =
      blocks.tables.gradients == Bytes{}
          ? Bytes{}
          : 2 * (blocks.tables.weights + blocks.tables.gradients + blocks.tables.optimizer);
  // The gradient is read for its norm and for the update, then cleared.
  // LAMB also stores its update, and reads it and the weight for their norms and again to apply it.
  const Bytes trust =
      job_.workload->optimizer == Optimizer::lamb ? 5 * width_of(Precision::fp32) : Bytes{};
  const Bytes update = shard_of(blocks.trainable) *
                       (3 * widths_.gradient + 2 * widths_.optimizer + widths_.weight + trust);
  if (job_.strategy.sync == Sync::parameter_server) {
    // Each bucket is updated as it comes in, so that the workers wait only for the last.
    const Servers& servers = *job_.cluster->servers;
    const auto cores = static_cast<double>(servers.nodes * server_cores(*job_.cluster));
    const double last = blocks.largest_trainable / std::max(1.0, shard_of(blocks.trainable));
    return update * last / (constants_.host_update_rate * cores) + device.stream(tables);
  }
  if (!job_.strategy.offload[Offload::optimizer]) {
    return device.stream(update * constants_.optimizer_traffic + tables);
  }
  return update / (constants_.host_update_rate * cores_per_device(machine)) + device.stream(tables);
}

Bytes DataParallelPolicy::boundary_bytes(const Block& block) const {
  const bool sliced = job_.workload->model.layer_stack != nullptr &&
                      !job_.strategy.sequence_parallel && job_.stack.framework->slices_sends;
  return block.output / (sliced ? job_.strategy.tensor : 1);
}

}  // namespace rehearse
