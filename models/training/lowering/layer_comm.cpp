#include "models/training/lowering/layer_comm.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {
namespace {

/// DeepEP sends a token once to each node or device that holds any of its experts, and not once
/// for each expert.
double dispatched_share(const Job& job) {
  if (job.strategy.expert_dispatch != ExpertDispatch::deepep || job.cluster->torus) return 1;
  const Strategy& strategy = job.strategy;
  const Count domains = strategy.expert * strategy.expert_tensor /
                        scale_up_domain_size(*job.cluster, job.cluster->pools.front());
  const auto places =
      static_cast<double>(domains > 1 ? std::min(domains, strategy.expert) : strategy.expert);
  const Experts& experts = *experts_of(job.workload->model);
  const auto chosen = static_cast<double>(experts.per_token);
  // With one expert in each place, no two of a token's experts share one.
  if (places >= experts.count) return 1;
  const double share = places * (1 - std::pow(1 - 1 / places, chosen)) / chosen;
  // Over EFA a thread of the host sends for it, which costs about half of that gain.
  const std::optional<Nics>& nics = job.cluster->pools.front().machine.nics;
  return domains > 1 && nics && nics->transport == Transport::efa ? std::sqrt(share) : share;
}

}  // namespace

LayerComm layer_comm_of(const Job& job, const StepConstants& constants, Exchange exchange) {
  if (exchange == Exchange::context_ring) return {1, &PassCost::attention};
  if (exchange == Exchange::expert_dispatch && overlaps_experts(job.strategy) &&
      micro_batch_count(job) > 1)
    return {constants.hidden_expert_share, &PassCost::linear};
  if (exchange != Exchange::tensor_reduce && exchange != Exchange::tensor_gather) return {};
  // Overlap cuts the matmul into pieces that write straight into the peers' memory.
  if (job.strategy.tensor > scale_up_domain_size(*job.cluster, job.cluster->pools.front()))
    return {0, &PassCost::linear, constants.skew_across_domains};
  return {
      job.strategy.overlap_tensor ? constants.hidden_tensor_share : constants.unasked_tensor_share,
      &PassCost::linear, constants.skew_in_domain};
}

CommOp comm_op_of(const Job& job, Exchange exchange, const Volume& volume) {
  constexpr Table<Exchange, std::pair<ProcessGroupKind, Operation>> kCarriers{{{
      {ProcessGroupKind::tensor, Operation::all_reduce},
      {ProcessGroupKind::tensor, Operation::all_gather},
      {ProcessGroupKind::context, Operation::send_recv},
      {ProcessGroupKind::expert, Operation::all_to_all},
      {ProcessGroupKind::expert_tensor, Operation::all_gather},
      {ProcessGroupKind::embedding, Operation::all_to_all},
      {ProcessGroupKind::embedding, Operation::all_gather},
      {ProcessGroupKind::tensor, Operation::all_gather},
  }}};
  const double share = exchange == Exchange::expert_dispatch ? dispatched_share(job) : 1;
  return {kCarriers[exchange].first,
          {kCarriers[exchange].second, volume.bytes * share, volume.calls}};
}

void add_launch_time(const PassCost& cost, const Job& job, const DeviceModel& device,
                     const StepConstants& constants, Seconds& time) {
  time += device.launch() * cost.launches;
  if (gathers_by_tensor(job)) time += constants.per_sharded_tensor * cost.tensors;
  if (effective_sharding(job.strategy) >= Sharding::gradients)
    time += constants.per_sharded_unit * cost.units;
  for (const Volume& volume : cost.traffic.values) time += constants.per_collective * volume.calls;
}

}  // namespace rehearse
