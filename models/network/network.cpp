#include "models/network/network.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {
namespace {

using EndKind = DrawnNetwork::EndKind;

Direction opposite(Direction direction) {
  return direction == Direction::outward ? Direction::inward : Direction::outward;
}

Count duplex_index(Count link, Direction direction) {
  return 2 * link + (direction == Direction::outward ? 0 : 1);
}

}  // namespace

Network::Network(std::shared_ptr<const Cluster> cluster, const Coefficients& coefficients)
    : cluster_(std::move(cluster)),
      devices_(device_count(*cluster_)),
      nodes_per_site_(nodes_per_site(*cluster_)),
      hashes_flows_(routing_of(*cluster_) == FabricRouting::ecmp),
      spine_latency_(kMicrosecond * coefficients("link.latency", "spine")),
      host_latency_(kMicrosecond * coefficients("link.latency", "pcie")),
      cable_efficiency_(coefficients("link.efficiency")) {
  const auto latency_of = [&](std::string_view medium) {
    return kMicrosecond * coefficients("link.latency", medium);
  };
  if (cluster_->torus) grid_.emplace(*cluster_->torus);
  if (cluster_->network) drawn_.emplace(*cluster_);
  Count first_device = 0;
  for (const Pool& pool : cluster_->pools) {
    const Machine machine = as_used(*cluster_, pool);
    const LinkRates rates(machine, coefficients);
    pools_.push_back({std::make_unique<NodeLinks>(machine, coefficients), first_device,
                      scale_up_domain_size(*cluster_, pool), rates.interconnect_latency,
                      rates.nic_latency});
    first_device += pool.nodes * machine.devices;
  }
  if (const auto& fabric = cluster_->fabric) {
    const Count domain =
        pools_.front().scale_up_domain_size / cluster_->pools.front().machine.devices;
    const auto add_tier = [&](LinkKind uplinks, Count nodes, double oversubscription) {
      const double stays =
          std::max(0.0, nodes - 1.0 * domain) / std::max<Count>(1, nodes_per_site_ - domain);
      tiers_.push_back({uplinks, nodes, oversubscription, std::max(0.0, 1 - stays)});
    };
    add_tier(LinkKind::uplink, fabric->nodes_per_leaf, fabric->oversubscription);
    if (fabric->leaves_per_pod)
      add_tier(LinkKind::pod_uplink, fabric->nodes_per_leaf * *fabric->leaves_per_pod,
               fabric->oversubscription * fabric->core_oversubscription);
  }
  if (grid_) {
    const Accelerator& chip = accelerator_of(cluster_->pools.front());
    torus_capacity_ = chip.interconnect.bandwidth / (2 * chip.torus.axes) *
                      coefficients("link.efficiency", "ici");
  }
  if (cluster_->servers) {
    const Machine& server =
        cluster_->servers->colocated ? cluster_->pools.front().machine : cluster_->servers->machine;
    server_sum_rate_ =
        kGigabytePerSecond * coefficients("server.sum_rate") * server_cores(*cluster_);
    if (server.nics) {
      server_nic_capacity_ = payload_rate(*server.nics, coefficients);
      server_latency_ = latency_of(name_of(server.nics->transport));
    }
  }
}

Network::Place Network::place_of(Count device) const {
  const Slot slot = slot_of(*cluster_, device);
  return {device, slot, &pools_[slot.pool]};
}

Count Network::domain_of(Count device) const { return domain_of(place_of(device)); }

Count Network::domain_of(const Place& place) const {
  return place.device -
         (place.device - place.pool->first_device) % place.pool->scale_up_domain_size;
}

bool Network::reduces_in_switch(Count device) const {
  return cluster_->pools[slot_of(*cluster_, device).pool].machine.adds_in_switch();
}

double Network::health(const Place& place, const NodeLinks::Wire& wire) const {
  if (cluster_->faults.empty()) return 1;
  const Count first = place.device - place.slot.index;
  double factor = 1;
  for (Count index = 0; index < cluster_->pools[place.slot.pool].machine.devices; ++index) {
    // A port serves a whole run of devices; any other wire touches just its two ends.
    const bool touches = wire.kind == LinkKind::nic
                             ? wire.device <= index && index <= wire.other_device
                             : index == wire.device || index == wire.other_device;
    if (touches) factor = std::min(factor, bandwidth_factor(*cluster_, first + index));
  }
  return factor;
}

void Network::cross(const Place& place, const NodeLinks::Path& path, double share,
                    Traffic& traffic) const {
  const Count width = cluster_->pools[place.slot.pool].machine.devices;
  for (const NodeLinks::Step& step : path) {
    traffic.cross({step.wire.kind, place.device - place.slot.index, width, step.wire.index,
                   step.wire.capacity * health(place, step.wire)},
                  share * step.share);
  }
}

void Network::cross(const Place& place, const NodeLinks::Duplex& duplex, Direction direction,
                    double share, Traffic& traffic) const {
  cross(place, direction == Direction::outward ? duplex.out : duplex.in, share, traffic);
}

std::pair<Link, Count> Network::uplink_of(const Place& place, const Tier& tier,
                                          Direction direction) const {
  const Count in_site = place.slot.node % nodes_per_site_;
  const Count first_node = place.slot.node - in_site % tier.nodes;
  const Count end_node =
      std::min(first_node + tier.nodes, place.slot.node - in_site + nodes_per_site_);
  const Count first = first_device_of(*cluster_, first_node);
  const NodeLinks& links = *place_of(first).pool->links;
  const bool rail = cluster_->fabric->kind == FabricKind::rail && tier.uplinks == LinkKind::uplink;
  // The equal-cost paths upward act as one link.
  const double paths = (rail ? 1.0 : links.ports()) * tier.nodes / tier.oversubscription;
  const Count leaf = rail ? place.pool->links->port_of(place.slot.index) : 0;
  return {{tier.uplinks, first, first_device_of(*cluster_, end_node) - first,
           duplex_index(leaf, direction), links.port_capacity() * paths},
          std::max<Count>(1, std::llround(paths))};
}

Link Network::site_link_of(const Place& place, Direction direction) const {
  const Count first_node = place.slot.node - place.slot.node % nodes_per_site_;
  const Count first = first_device_of(*cluster_, first_node);
  return {LinkKind::site, first, first_device_of(*cluster_, first_node + nodes_per_site_) - first,
          duplex_index(0, direction), cluster_->sites->bandwidth * cable_efficiency_};
}

Count Network::sites_spanned(Count first, Count last) const {
  if (!cluster_->sites) return 1;
  return 1 + std::abs(place_of(last).slot.node / nodes_per_site_ -
                      place_of(first).slot.node / nodes_per_site_);
}

Seconds Network::cross_cables(DrawnNetwork::End from, DrawnNetwork::End to, double share,
                              Traffic& traffic) const {
  const Router::Route& route = drawn_->route(from, to);
  for (const Router::Hop& hop : route.hops) {
    const Router::Edge& edge = drawn_->edge(hop.edge);
    BytesPerSecond capacity = edge.bandwidth * cable_efficiency_;
    for (const Fault& fault : cluster_->faults) {
      const bool touches =
          drawn_->node_at(edge.from) == fault.node || drawn_->node_at(edge.to) == fault.node;
      if (touches && !fault.device) capacity *= fault.bandwidth_factor;
    }
    traffic.cross({LinkKind::cable, 0, devices_, static_cast<Count>(hop.edge), capacity},
                  share * hop.share);
  }
  return route.latency;
}

Seconds Network::cross_torus(Count from, Count to, double share, Traffic& traffic) const {
  const Count first = from - from % grid_->chips();
  thread_local std::vector<TorusGrid::Hop> hops;
  hops.clear();
  const Count length = grid_->route(from - first, to - first, hops);
  for (const TorusGrid::Hop& hop : hops) {
    const double factor = cluster_->faults.empty()
                              ? 1
                              : std::min(bandwidth_factor(*cluster_, first + hop.chip),
                                         bandwidth_factor(*cluster_, first + hop.next_chip));
    traffic.cross({LinkKind::torus, first + hop.chip, 1, hop.port, torus_capacity_ * factor},
                  share * hop.share);
  }
  return pools_.front().local_latency * length;
}

Seconds Network::cross_fabric(const Place& from, const Place& to, double share,
                              Traffic& traffic) const {
  if (drawn_) {
    return cross_cables({EndKind::node, from.slot.node}, {EndKind::node, to.slot.node}, share,
                        traffic);
  }
  const bool leaves_site = from.slot.node / nodes_per_site_ != to.slot.node / nodes_per_site_;
  if (leaves_site) {
    traffic.cross(site_link_of(from, Direction::outward), share);
    traffic.cross(site_link_of(to, Direction::inward), share);
  }
  Seconds latency;
  for (const Tier& tier : tiers_) {
    const Fabric& fabric = *cluster_->fabric;
    const auto part_of = [&](const Place& its) {
      return its.slot.node % nodes_per_site_ / tier.nodes;
    };
    const bool changes_rail =
        fabric.kind == FabricKind::rail && tier.uplinks == LinkKind::uplink &&
        from.pool->links->port_of(from.slot.index) != to.pool->links->port_of(to.slot.index);
    // Scattered nodes load the links with the mean over all their orders.
    double chance = fabric.placement == NodePlacement::scattered ? tier.scattered_chance
                    : part_of(from) != part_of(to)               ? 1
                                                                 : 0;
    if (leaves_site || changes_rail) chance = 1;
    if (chance == 0) break;
    for (const auto& [link, paths] :
         {uplink_of(from, tier, Direction::outward), uplink_of(to, tier, Direction::inward)}) {
      if (hashes_flows_) {
        traffic.cross_hashed(link, paths, share, chance);
      } else {
        traffic.cross(link, share * chance);
      }
    }
    latency += spine_latency_ * chance;
  }
  return latency;
}

Seconds Network::leave_domain(const Place& from, const Place& to, double share,
                              Traffic& traffic) const {
  const NodeLinks& links = *from.pool->links;
  const Count rail = to.pool->links->port_of(to.slot.index);
  const bool changes_rail =
      cluster_->fabric && cluster_->fabric->kind == FabricKind::rail && rail < links.ports() &&
      rail != links.port_of(from.slot.index) &&
      cluster_->pools[from.slot.pool].machine.interconnect.kind == InterconnectKind::nvswitch;
  if (changes_rail) {
    // NCCL's PXN: move over NVLink to the right rail first, and stay off the spine.
    const Count relay = from.device - from.slot.index + links.device_at(rail);
    return send(from.device, relay, share, traffic) +
           leave_domain(place_of(relay), to, share, traffic);
  }
  cross(from, links.to_fabric(from.slot.index).out, share, traffic);
  cross(to, to.pool->links->to_fabric(to.slot.index).in, share, traffic);
  return std::max(from.pool->nic_latency, to.pool->nic_latency) +
         cross_fabric(from, to, share, traffic);
}

Seconds Network::send(Count from, Count to, double share, Traffic& traffic) const {
  if (from == to) return {};
  const Place source = place_of(from);
  const Place target = place_of(to);
  if (domain_of(source) != domain_of(target)) return leave_domain(source, target, share, traffic);
  if (grid_) return cross_torus(from, to, share, traffic);
  const NodeLinks& links = *source.pool->links;
  if (cluster_->pools[source.slot.pool].machine.interconnect.kind == InterconnectKind::nvswitch) {
    cross(source, links.to_switch(source.slot.index).out, share, traffic);
    cross(target, links.to_switch(target.slot.index).in, share, traffic);
  } else {
    cross(source, links.between(source.slot.index, target.slot.index), share, traffic);
  }
  return source.pool->local_latency;
}

Seconds Network::pass_on(Count from, Count to, std::span<const Count> peers, double share,
                         Traffic& traffic) const {
  const Place source = place_of(from);
  const NodeLinks& links = *source.pool->links;
  if (!links.is_mesh()) return send(from, to, share, traffic);
  const auto width_to = [&](Count peer) {
    return links.mesh_width(source.slot.index, source.slot.index + peer - from);
  };
  double total = 0;
  for (const Count peer : peers) total += width_to(peer);
  if (total == 0) return send(from, to, share, traffic);
  for (const Count peer : peers) {
    if (width_to(peer) > 0) send(from, peer, share * width_to(peer) / total, traffic);
  }
  return source.pool->local_latency;
}

Seconds Network::to_switch(Count device, Direction direction, double share,
                           Traffic& traffic) const {
  const Place place = place_of(device);
  cross(place, place.pool->links->to_switch(place.slot.index), direction, share, traffic);
  return place.pool->local_latency;
}

Seconds Network::to_fabric(Count device, Direction direction, double share, double beyond,
                           Traffic& traffic) const {
  const Place place = place_of(device);
  cross(place, place.pool->links->to_fabric(place.slot.index), direction, share, traffic);
  if (beyond > 0 && !tiers_.empty())
    traffic.cross(uplink_of(place, tiers_.front(), direction).first, beyond);
  return place.pool->nic_latency;
}

Seconds Network::to_host(Count device, Direction direction, double share, Traffic& traffic) const {
  const Place place = place_of(device);
  cross(place, place.pool->links->to_host(place.slot.index), direction, share, traffic);
  return host_latency_;
}

Seconds Network::to_server(Count device, Count server, Direction direction, double share,
                           Count alike, Traffic& traffic) const {
  const bool outward = direction == Direction::outward;
  if (outward) {
    traffic.cross({LinkKind::server_cores, 0, devices_, server, server_sum_rate_}, share / alike);
  }
  const Place worker = place_of(device);
  if (cluster_->servers->colocated) {
    if (worker.slot.node == server) return to_host(device, direction, share, traffic);
    const Place host = place_of(first_device_of(*cluster_, server));
    cross(host, host.pool->links->host_to_fabric(), opposite(direction), share, traffic);
    return to_fabric(device, direction, share, 0, traffic) +
           cross_fabric(outward ? worker : host, outward ? host : worker, share, traffic);
  }
  if (server_nic_capacity_ > BytesPerSecond{}) {
    traffic.cross(
        {LinkKind::server_nic, 0, devices_, duplex_index(server, direction), server_nic_capacity_},
        share / alike);
  }
  // Servers hang on leaves of their own, beyond the workers' uplinks.
  const Seconds latency =
      std::max(server_latency_, to_fabric(device, direction, share, share, traffic));
  if (!drawn_) return latency;
  const DrawnNetwork::End near{EndKind::node, worker.slot.node};
  const DrawnNetwork::End far{EndKind::server, server};
  return latency + cross_cables(outward ? near : far, outward ? far : near, share, traffic);
}

bool Network::repeats(Count shift, Count span) const {
  const bool regular = pools_.size() == 1 && cluster_->faults.empty() && !drawn_ &&
                       !(cluster_->servers && cluster_->servers->colocated);
  if (!regular || shift % pools_.front().scale_up_domain_size != 0) return false;
  const Count width = cluster_->pools.front().machine.devices;
  const Count site = nodes_per_site_ * width;
  if (shift % site == 0) return true;
  return site % span == 0 && std::ranges::all_of(tiers_, [&](const Tier& tier) {
           const Count size = tier.nodes * width;
           return size >= site || ((shift % size == 0 || size % span == 0) &&
                                   (!cluster_->sites || site % size == 0));
         });
}

}  // namespace rehearse
