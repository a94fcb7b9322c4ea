#include "models/hardware/purchase.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {
namespace {

// InfiniBand at 400 Gbit/s, from a private estimate of August 2024. docs/compare.md has the
// source.
constexpr Count kUsualPorts = 64;
constexpr Dollars kUsualSwitchPrice{36'000};
constexpr Dollars kUsualLinkPrice{1'280};
constexpr BytesPerSecond kPricedRate = 400 * kGigabitPerSecond;

Count thinned(Count links, double oversubscription) {
  return std::llround(std::ceil(links / oversubscription - 1e-9));
}

NetworkParts tree_of_site(const Cluster& cluster, Count endpoints, Count ports) {
  const Fabric fabric = cluster.fabric.value_or(Fabric{});
  const Count nodes = nodes_per_site(cluster);
  const Count groups = cluster.fabric ? ceil_div(nodes, fabric.nodes_per_leaf) : 1;
  const Count rails = fabric.kind == FabricKind::rail ? ceil_div(endpoints, nodes) : 1;
  if (nodes == 1 && !cluster.sites) return {};
  if (groups == 1 && ceil_div(endpoints, rails) <= ports)
    return {.leaves = rails, .node_links = endpoints};
  // A leaf with more links than a switch has ports is several switches.
  const Count down = ceil_div(endpoints, groups * rails);
  NetworkParts parts{.node_links = endpoints,
                     .switch_links = thinned(endpoints, fabric.oversubscription)};
  parts.leaves = groups * rails * ceil_div(down + thinned(down, fabric.oversubscription), ports);
  // Every spine reaches every leaf of its pod.
  const bool has_core =
      fabric.leaves_per_pod ? groups > *fabric.leaves_per_pod : parts.leaves > ports * rails;
  const Count to_core = has_core ? thinned(parts.switch_links,
                                           fabric.leaves_per_pod ? fabric.core_oversubscription : 1)
                                 : 0;
  parts.spines = ceil_div(parts.switch_links + to_core, ports);
  parts.cores = ceil_div(to_core, ports);
  parts.switch_links += to_core;
  return parts;
}

}  // namespace

NetworkParts network_parts_of(const Cluster& cluster) {
  const Fabric fabric = cluster.fabric.value_or(Fabric{});
  const Count ports = fabric.switch_ports.value_or(kUsualPorts);
  NetworkParts parts;
  BytesPerSecond fastest;
  if (cluster.network) {
    parts.leaves = std::ssize(cluster.network->switches);
    parts.node_links = std::ssize(cluster.network->links);
    for (const DrawnNetwork::Cable& its : cluster.network->links)
      fastest = std::max(fastest, std::min(its.bandwidth, kPricedRate));
  } else {
    Count endpoints = 0;
    for (const Pool& pool : cluster.pools) {
      if (!pool.machine.nics) continue;
      endpoints += pool.nodes * pool.machine.nics->count;
      fastest = std::max(fastest, pool.machine.nics->bandwidth);
    }
    if (endpoints == 0 || cluster.torus) return {};
    const Count sites = site_count(cluster);
    parts = tree_of_site(cluster, ceil_div(endpoints, sites), ports);
    for (Count* count :
         {&parts.leaves, &parts.spines, &parts.cores, &parts.node_links, &parts.switch_links})
      *count *= sites;
  }
  const double rate = fastest / kPricedRate;
  parts.switch_price =
      fabric.switch_price.value_or(kUsualSwitchPrice * (rate * ports / kUsualPorts));
  parts.link_price = fabric.link_price.value_or(kUsualLinkPrice * rate);
  return parts;
}

std::optional<Dollars> purchase_price_of_machines(const Cluster& cluster) {
  std::optional<Dollars> sum = Dollars{};
  const auto add = [&](const Machine& machine, Count nodes) {
    if (!machine.purchase_price) sum.reset();
    if (sum) *sum += *machine.purchase_price * nodes;
  };
  for (const Pool& pool : cluster.pools) add(pool.machine, pool.nodes);
  if (cluster.servers && !cluster.servers->colocated)
    add(cluster.servers->machine, cluster.servers->nodes);
  return sum;
}

}  // namespace rehearse
