#include "tools/analysis/advise/cluster_parts.hpp"

#include <bit>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/hardware_phrases.hpp"

namespace rehearse {
namespace {

/// Beyond this many pools, only each by itself and all but one are tried.
constexpr std::size_t kMostCombined = 4;

template <class Keeps>
Cluster with_pools(const Cluster& cluster, Keeps keeps) {
  Cluster part = cluster;
  part.pools.clear();
  std::vector<std::string> left_out;
  for (std::size_t index = 0; index < cluster.pools.size(); ++index) {
    const Pool& pool = cluster.pools[index];
    if (keeps(index)) {
      part.pools.push_back(pool);
    } else {
      left_out.push_back(fmt::format("{} x {} ({})", pool.nodes, machine_name(pool.machine),
                                     accelerator_of(pool).name));
    }
  }
  part.notes.warn(NoteKind::cluster,
                  fmt::format("This plan leaves out {}.", fmt::join(left_out, " and ")));
  return part;
}

Cluster with_sites(const Cluster& cluster, Count count) {
  Cluster part = cluster;
  part.pools.front().nodes = nodes_per_site(cluster) * count;
  part.sites->count = count;
  if (count == 1) part.sites.reset();
  part.notes.warn(NoteKind::cluster,
                  fmt::format("This plan leaves out {} of the {} sites.",
                              cluster.sites->count - count, cluster.sites->count));
  return part;
}

/// Only these nodes, in their order.
Cluster with_nodes(const Cluster& cluster, const std::vector<Count>& nodes) {
  Cluster part = cluster;
  part.sites.reset();
  for (Pool& pool : part.pools) pool.nodes = 0;
  for (const Count node : nodes)
    ++part.pools[slot_of(cluster, first_device_of(cluster, node)).pool].nodes;
  std::erase_if(part.pools, [](const Pool& its) { return its.nodes == 0; });
  if (part.network) {
    const auto is_gone = [&](DrawnNetwork::End& end) {
      if (end.kind != DrawnNetwork::EndKind::node) return false;
      end.index = std::ranges::find(nodes, end.index) - nodes.begin();
      return end.index == std::ssize(nodes);
    };
    part.network->links.clear();
    for (DrawnNetwork::Cable cable : cluster.network->links) {
      if (!is_gone(cable.from) && !is_gone(cable.to) && cable.latency < kLeastSiteLatency)
        part.network->links.push_back(cable);
    }
  }
  part.notes.warn(
      NoteKind::cluster,
      fmt::format("This plan leaves out all sites but that of node {}.", nodes.front()));
  return part;
}

/// The nodes of each site or, in a drawn network, those that reach each other over short links.
std::map<Count, std::vector<Count>> nodes_by_site(const Cluster& cluster) {
  const Count nodes = node_count(cluster);
  std::vector<Count> site(nodes + (cluster.network ? std::ssize(cluster.network->switches) : 0));
  for (Count place = 0; place < std::ssize(site); ++place)
    site[place] = cluster.sites ? place / nodes_per_site(cluster) : place;
  const auto site_at = [&](DrawnNetwork::End end) {
    return site[end.index + (end.kind == DrawnNetwork::EndKind::node ? 0 : nodes)];
  };
  const DrawnNetwork drawn = cluster.network.value_or(DrawnNetwork{});
  for (const DrawnNetwork::Cable& cable : drawn.links) {
    if (cable.latency < kLeastSiteLatency)
      std::ranges::replace(site, site_at(cable.from), site_at(cable.to));
  }
  std::map<Count, std::vector<Count>> found;
  for (Count node = 0; node < nodes; ++node) found[site[node]].push_back(node);
  return found;
}

}  // namespace

std::vector<Cluster> useful_parts_of(const Cluster& cluster) {
  const std::size_t pools = cluster.pools.size();
  std::vector<Cluster> parts;
  if (cluster.network || (cluster.sites && pools > 1)) {
    constexpr std::size_t kMostSites = 16;
    const auto sites = nodes_by_site(cluster);
    for (const auto& [name, nodes] : sites) {
      if (sites.size() > 1 && sites.size() <= kMostSites)
        parts.push_back(with_nodes(cluster, nodes));
    }
  } else if (cluster.sites) {
    for (Count count = 1; count < cluster.sites->count; ++count) {
      if (count < 4 || std::has_single_bit(static_cast<std::uint64_t>(count)))
        parts.push_back(with_sites(cluster, count));
    }
  } else if (pools <= kMostCombined) {
    for (unsigned kept = 1; kept + 1 < 1U << pools; ++kept)
      parts.push_back(
          with_pools(cluster, [&](std::size_t index) { return (kept >> index & 1U) != 0; }));
  } else {
    for (std::size_t one = 0; one < pools; ++one) {
      parts.push_back(with_pools(cluster, [&](std::size_t index) { return index == one; }));
      parts.push_back(with_pools(cluster, [&](std::size_t index) { return index != one; }));
    }
  }
  return parts;
}

}  // namespace rehearse
