#include "tools/io/scenario/cluster_defaults.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "models/collective/link_loads.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/text/embedded_files.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

void check_symmetry(const Cluster& cluster, const Node& node) {
  const char* key = !cluster.faults.empty()    ? "faults"
                    : cluster.pools.size() > 1 ? "pools"
                    : cluster.network          ? "network"
                                               : nullptr;
  if (key == nullptr || device_count(cluster) <= kMostListedDevices) return;
  fail(node.locate(key),
       fmt::format("with `{}`, every device is looked at, and the limit is {}", key,
                   exact_text(kMostListedDevices)),
       fmt::format("remove `{}`, or try it on fewer nodes", key));
}

}  // namespace

void assume_nics(Cluster& cluster) {
  const bool remote_servers = cluster.servers && !cluster.servers->colocated;
  for (Pool& pool : cluster.pools) {
    Machine& machine = pool.machine;
    const bool one_domain =
        cluster.pools.size() == 1 && !cluster.sites &&
        device_count(cluster) <= machine.nvlink_domain.value_or(machine.devices);
    if (one_domain && !cluster.servers) continue;
    if (!machine.nics && !cluster.network && (remote_servers || node_count(cluster) > 1)) {
      machine.nics = Nics{1, 100 * kGigabitPerSecond, Transport::roce, true};
      cluster.notes.assume(
          NoteKind::cluster,
          fmt::format("each node has one 100 Gbit/s RoCE NIC ({})",
                      !machine.provider.empty()
                          ? "the provider's network is not known; give `cluster.machine.nics`"
                          : "`nics` is not given"));
      continue;
    }
    if (machine.nics && machine.nics->transport_assumed)
      cluster.notes.assume(NoteKind::cluster, "the NICs use tcp (`transport` is not given)");
  }
}

Servers usual_servers(const Cluster& cluster, const Catalog& catalog) {
  const Machine& server = *catalog.machines.find(kUsualServer);
  return {server, std::min(kMaxServers, matching_server_count(cluster, server))};
}

double vertex_premium() {
  static const double kPremium = read_number(
      *parse_json(embedded_sources("platforms/vertex.yaml").front()).find("premium"), 0, 1);
  return kPremium;
}

void move_to_vertex(Cluster& cluster) {
  cluster.platform = Platform::vertex;
  cluster.premium = vertex_premium();
}

void check_size(const Cluster& cluster, const Node& node) {
  if (device_count(cluster) <= kMaxDevices) return;
  fail(node.locate("nodes"),
       fmt::format("the cluster has {} devices, and the limit is {}",
                   exact_text(device_count(cluster)), exact_text(kMaxDevices)),
       "use fewer nodes");
}

void count_servers(Cluster& cluster, const Node& node) {
  if (!cluster.servers) return;
  Servers& servers = *cluster.servers;
  const Count workers = node_count(cluster);
  if (servers.nodes == kUncounted && servers.colocated) servers.nodes = workers;
  if (servers.nodes == kUncounted) {
    servers.nodes = std::min(kMaxServers, matching_server_count(cluster, servers.machine));
    cluster.notes.assume(NoteKind::cluster, fmt::format("{}, to match the workers' bandwidth",
                                                        plural(servers.nodes, "server")));
  }
  const Count most = servers.colocated ? std::min(workers, kMaxServers) : kMaxServers;
  if (servers.nodes <= most) return;
  fail(node.locate("servers.nodes"),
       fmt::format("{} {}servers are too many for {}", servers.nodes,
                   servers.colocated ? "colocated " : "", plural(workers, "node")),
       fmt::format("use `nodes: {}` or fewer", most));
}

Cluster with_defaults(Cluster cluster, const Node& node) {
  check_size(cluster, node);
  for (const Fault& fault : cluster.faults) {
    if (fault.node >= node_count(cluster))
      fail(node.locate("faults"), fmt::format("the cluster has no node {}", fault.node),
           "remove its fault");
  }
  count_servers(cluster, node);
  assume_nics(cluster);
  if (cluster.fabric && !cluster.fabric->routing) {
    cluster.fabric->routing = routing_of(cluster);
    if (cluster.fabric->routing == FabricRouting::ecmp)
      cluster.notes.assume(NoteKind::cluster,
                           fmt::format("ECMP routing with {}, as is usual on Ethernet",
                                       plural(cluster.fabric->queue_pairs, "queue pair")));
  }
  if (cluster.pricing != Pricing::on_demand && !price_of(cluster))
    cluster.notes.assume(
        NoteKind::price,
        fmt::format("no {} price is known for this hardware, so that its cost is unknown",
                    name_of(cluster.pricing)));
  check_symmetry(cluster, node);
  return cluster;
}

}  // namespace rehearse
