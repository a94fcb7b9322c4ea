#include "models/training/outlets.hpp"

#include <algorithm>
#include <numeric>

#include "models/network/node_links.hpp"

namespace rehearse {
namespace {

/// A group's size, and the least distance between its ranks in the usual order.
struct Spread {
  Count size;
  Count stride;
};

Spread spread_of(const Strategy& s, Role role) {
  const Count expert_span = s.expert * s.expert_tensor;
  const auto replicas = [&](ParameterGroup group, Count inner, bool shards) {
    const Replication replication = replication_of(s, group);
    return shards ? Spread{replication.shards, inner}
                  : Spread{replication.copies, inner * replication.shards};
  };
  switch (role) {
    case Role::tensor:
      return {s.tensor, 1};
    case Role::context:
      return {s.context, s.tensor};
    case Role::expert:
      return {s.expert, s.expert_tensor};
    case Role::expert_tensor:
      return {s.expert_tensor, 1};
    case Role::embedding:
      return {s.data, s.tensor};
    case Role::shards:
    case Role::copies:
      return replicas(ParameterGroup::dense, s.tensor, role == Role::shards);
    case Role::expert_shards:
    case Role::expert_copies:
      return replicas(ParameterGroup::expert, expert_span, role == Role::expert_shards);
    default:
      return {1, 1};
  }
}

}  // namespace

Outlets::Outlets(const Cluster& cluster, const Coefficients& coefficients)
    : regular_(cluster.pools.size() == 1 && cluster.faults.empty() && !cluster.network),
      launch_(kMicrosecond * coefficients("collective.launch")) {
  const Machine& machine = cluster.pools.front().machine;
  const InterconnectKind kind = machine.interconnect.kind;
  adds_in_switch_ = kind == InterconnectKind::nvswitch && machine.accelerator->switch_reduction;
  island_ = cluster.torus ? product_of(cluster.torus->shape)
                          : machine.nvlink_domain.value_or(machine.devices);
  local_ = machine.interconnect.bandwidth * coefficients("link.efficiency", name_of(kind));
  host_ = kind == InterconnectKind::pcie && machine.devices > 1
              ? local_
              : machine.accelerator->host_bandwidth * coefficients("link.efficiency", "host");
  if (!machine.nics) return;
  const BytesPerSecond node = machine.nics->total() * nic_efficiency(*machine.nics, coefficients);
  port_ = node / std::gcd(machine.nics->count, machine.devices);
  ports_ = node * (island_ / machine.devices);
}

Seconds Outlets::least_time(const Strategy& strategy, const Errand& errand) const {
  const Transfer& transfer = errand.transfer;
  const Operation operation = transfer.operation;
  const Seconds launches = launch_ * transfer.calls;
  if (!regular_) return launches;
  if (errand.role == Role::host) return launches + transfer.bytes / host_;
  const auto [size, stride] = spread_of(strategy, errand.role);
  if (size == 1 || operation > Operation::via_reducers) return launches;

  // Only groups that tile the islands are all alike.
  const Count reach = size * stride;
  const bool tiles = strategy.order == all_of<Axis>() &&
                     (island_ % stride == 0 || stride % island_ == 0) &&
                     (island_ % reach == 0 || reach % island_ == 0);
  if (!tiles) return launches;
  const Count local = std::clamp<Count>(island_ / stride, 1, size);
  const Count islands = size / local;
  const auto others = [](Count count) { return (count - 1.0) / count; };
  const bool reduces = operation == Operation::all_reduce || operation == Operation::via_reducers;

  // In buffers: what each device sends inside its island, and what each island sends to the rest.
  double inside = (reduces ? 2 : 1) * others(local);
  double outside = (reduces ? 2 : 1) * others(islands);
  if (operation == Operation::all_to_all) {
    inside = (local - 1.0) / size;
    outside *= local;
  } else if (operation == Operation::send_recv) {
    inside = local > 1 ? 1 : 0;
    outside = islands > 1 ? 1 : 0;
  } else if (operation == Operation::via_reducers) {
    outside = 1;
  } else if (reduces && adds_in_switch_) {
    inside = std::min(inside, 1 + 1.0 / local);
  }
  if (strategy.collective == Algorithm::in_switch) outside = std::min(outside, 1.0);
  Seconds time = transfer.bytes * inside / local_;
  if (outside > 0 && port_ > BytesPerSecond{}) {
    time = std::max(time, transfer.bytes * outside / std::min(ports_, port_ * local));
  }
  return launches + time;
}

}  // namespace rehearse
