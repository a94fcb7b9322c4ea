#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "tools/io/scenario/network_keys.hpp"

namespace rehearse {
namespace {

using Cable = DrawnNetwork::Cable;
using EndKind = DrawnNetwork::EndKind;

/// The switch of each node, if each has one link, and that is no slower than its NICs.
std::vector<Count> switches_of_nodes(const Cluster& cluster, std::vector<Cable>& between_switches) {
  std::vector<Count> switch_of(node_count(cluster), -1);
  for (Cable cable : cluster.network->links) {
    if (cable.to.kind == EndKind::node) std::swap(cable.from, cable.to);
    if (cable.from.kind == EndKind::network_switch && cable.to.kind == EndKind::network_switch) {
      between_switches.push_back(cable);
      continue;
    }
    if (cable.to.kind != EndKind::network_switch || cable.latency > kLeastSiteLatency / 10)
      return {};
    const auto& nics =
        cluster.pools[slot_of(cluster, first_device_of(cluster, cable.from.index)).pool]
            .machine.nics;
    if (!nics || cable.bandwidth < nics->total() ||
        std::exchange(switch_of[cable.from.index], cable.to.index) >= 0)
      return {};
  }
  return switch_of;
}

void take_equal_sites(Cluster& cluster) {
  if (cluster.servers || cluster.platform) return;
  std::vector<Cable> long_links;
  const std::vector<Count> switch_of = switches_of_nodes(cluster, long_links);
  const std::set<Count> used(switch_of.begin(), switch_of.end());
  const Count count = std::ssize(used);
  if (count < 2 || std::ssize(switch_of) % count != 0 || long_links.empty()) return;
  const Count each = std::ssize(switch_of) / count;
  for (Count node = 0; node < std::ssize(switch_of); ++node) {
    if (switch_of[node] != switch_of[node - node % each]) return;
  }
  // One link joins two sites, and any number may meet at a switch without nodes.
  const Cable& first = long_links.front();
  const bool is_star =
      std::ssize(long_links) == count && std::ssize(cluster.network->switches) == count + 1;
  const auto is_alike = [&](const Cable& its) {
    return its.bandwidth == first.bandwidth && its.latency == first.latency &&
           used.count(its.from.index) + used.count(its.to.index) == (is_star ? 1U : 2U);
  };
  const Seconds latency = first.latency * (is_star ? 2 : 1);
  if ((!is_star && long_links.size() > 1) || !std::ranges::all_of(long_links, is_alike) ||
      latency < kLeastSiteLatency)
    return;
  cluster.sites = {count, first.bandwidth, latency};
  cluster.network.reset();
  cluster.notes.mention(NoteKind::cluster, fmt::format("the drawn network is {} `sites`", count));
}

}  // namespace

void take_drawn_sites(Cluster& cluster) {
  take_equal_sites(cluster);
  if (cluster.network && std::ranges::any_of(cluster.network->links, [](const Cable& its) {
        return its.latency >= kLeastSiteLatency;
      }))
    cluster.notes.assume(
        NoteKind::cluster,
        "the long links join no equal `sites`, so each step of a ring waits for them");
}

}  // namespace rehearse
