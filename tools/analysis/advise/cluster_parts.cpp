#include "tools/analysis/advise/cluster_parts.hpp"

#include <bit>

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

}  // namespace

std::vector<Cluster> useful_parts_of(const Cluster& cluster) {
  const std::size_t pools = cluster.pools.size();
  std::vector<Cluster> parts;
  if (cluster.sites) {
    for (Count count = 1; pools == 1 && count < cluster.sites->count; ++count) {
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
