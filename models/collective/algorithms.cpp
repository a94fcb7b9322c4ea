#include "models/collective/algorithms.hpp"

#include <algorithm>
#include <cmath>

#include "models/collective/phases.hpp"

namespace rehearse {
namespace {

using PhaseOfTransfer = Seconds (*)(const CollectiveContext&);

Seconds no_phase(const CollectiveContext& /*context*/) { return {}; }

/// An algorithm is a phase inside each domain and one across them.
struct Recipe {
  PhaseOfTransfer within;
  PhaseOfTransfer across;
  PhaseOfTransfer exchange_within;
  PhaseOfTransfer exchange_across;
};

constexpr Table<Algorithm, Recipe> kRecipes{{{
    /* auto */ {flat_ring, no_phase, direct_exchange, no_phase},
    /* ring */ {flat_ring, no_phase, direct_exchange, no_phase},
    /* tree */ {rings_within_domains, trees_across_domains, direct_exchange, no_phase},
    /* in_switch */ {switches_within_domains, trees_across_domains, direct_exchange, no_phase},
    /* two_level */
    {rings_within_domains, rings_across_domains, exchange_within_domains, exchange_across_domains},
    /* torus */
    {axes_within_domains, rings_across_domains, exchange_along_axes, exchange_across_domains},
}}};

bool has_adding_nvswitch(const Pool& pool) { return pool.machine.adds_in_switch(); }

/// SHARP needs InfiniBand switches, and is off unless it is asked for.
bool has_adding_fabric(const Cluster& cluster) {
  return !has_long_links(cluster) && node_count(cluster) > 1 &&
         std::ranges::all_of(cluster.pools, [](const Pool& pool) {
           return pool.machine.nics && pool.machine.nics->transport == Transport::infiniband;
         });
}

Latency add_collective_traffic(CollectiveContext context, Algorithm algorithm,
                               const TransferOptions& options, const Coefficients& coefficients) {
  const Recipe& recipe = kRecipes[algorithm];
  const Count domains = context.domains.count();
  const Count first = context.group.device(0);
  const Cluster& cluster = context.network.cluster();
  const auto& nics = cluster.pools[slot_of(cluster, first).pool].machine.nics;
  const std::string_view transport =
      !nics ? "" : name_of(falls_back_to_sockets(cluster) ? Transport::tcp : nics->transport);
  if (domains > 2)
    context.crowding += coefficients("collective.crowding", transport) * std::log2(domains / 2.0);
  if (context.operation == Operation::all_to_all) {
    context.overhead = 1 / coefficients("collective.efficiency", "all_to_all");
    return {recipe.exchange_within(context) + recipe.exchange_across(context)};
  }
  const bool in_fabric = options.pinned == Algorithm::in_switch &&
                         context.operation == Operation::all_reduce && has_adding_fabric(cluster);
  const bool by_tree = !in_fabric && recipe.across == trees_across_domains;
  if (by_tree && domains > 2) context.overhead = 1 / coefficients("collective.efficiency", "tree");
  const Seconds across =
      (in_fabric ? switches_across_domains : recipe.across)(context) +
      (by_tree ? kMicrosecond * coefficients("collective.tree_latency") * doublings_to(domains)
               : Seconds{});
  context.overhead = 1 / coefficients("collective.efficiency", name_of(algorithm));
  const Seconds path =
      across +
      recipe.within(context) *
          (algorithm == Algorithm::in_switch ? coefficients("collective.switch_latency") : 1);
  const Count ring = recipe.within == flat_ring ? context.group.size() : domains;
  if (domains == 1 || recipe.across == trees_across_domains) return {path};
  return {path,
          context.network.remote_latency(first) * (ring - 1) *
              coefficients("collective.ring_step", transport),
          static_cast<double>(context.group.size())};
}

/// Each domain sums its gradients first, so that every member carries one slice to the servers.
Seconds add_server_traffic(const CollectiveContext& context, std::span<const Direction> directions,
                           const std::vector<double>& shares, BytesPerSecond call_rate = {},
                           Count alike = 1) {
  const Cluster& cluster = context.network.cluster();
  Seconds path;
  for (const Direction direction : directions) {
    Seconds hop;
    for (const DomainPartition::Members members : context.domains.listed()) {
      const auto slices = static_cast<double>(members.size());
      for (const Count device : members) {
        for (std::size_t server = 0; server < shares.size(); ++server) {
          if (shares[server] == 0) continue;
          const auto host = static_cast<Count>(server);
          if (call_rate > BytesPerSecond{} &&
              !(cluster.servers->colocated && slot_of(cluster, device).node == host)) {
            context.traffic.cross({LinkKind::server_calls, 0, context.network.devices(),
                                   2 * host + static_cast<Count>(direction), call_rate},
                                  shares[server] / slices);
          }
          hop = std::max(hop,
                         context.network.to_server(device, host, direction, shares[server] / slices,
                                                   alike, context.traffic));
        }
      }
    }
    path += hop + rings_within_domains(context);
  }
  return path;
}

Seconds add_shift_traffic(const CollectiveContext& context) {
  Seconds hop;
  for (Count position = 0; position < context.group.listed(); ++position) {
    hop =
        std::max(hop, context.network.send(context.group.device(position),
                                           context.group.device(position + 1), 1, context.traffic));
  }
  return hop;
}

Latency add_hops(Operation operation, Algorithm algorithm, const Group& group,
                 const Network& network, const TransferOptions& options,
                 const Coefficients& coefficients, Traffic& traffic) {
  constexpr std::array kUpAndDown{Direction::outward, Direction::inward};
  const DomainPartition domains(group, network);
  const CollectiveContext context{operation, group, domains, network, traffic};
  switch (operation) {
    case Operation::send_recv:
      return {add_shift_traffic(context)};
    case Operation::send:
      return {network.send(group.members[0], group.members[1], 1, traffic)};
    case Operation::to_host:
      return {network.to_host(group.members[0], Direction::outward, 1, traffic)};
    case Operation::from_host:
      return {network.to_host(group.members[0], Direction::inward, 1, traffic)};
    case Operation::via_reducers: {
      const Servers& servers = *network.cluster().servers;
      const bool folds = options.folds_reducers && !servers.colocated && !network.cluster().network;
      const Count listed = folds ? 1 : servers.nodes;
      return {add_server_traffic(context, kUpAndDown, std::vector<double>(listed, 1.0 / listed), {},
                                 servers.nodes / listed)};
    }
    case Operation::push:
      return {add_server_traffic(context, std::span(kUpAndDown).first(1), options.server_shares,
                                 options.call_rate)};
    case Operation::pull:
      return {add_server_traffic(context, std::span(kUpAndDown).last(1), options.server_shares,
                                 options.call_rate)};
    default:
      return add_collective_traffic(context, algorithm, options, coefficients);
  }
}

}  // namespace

bool can_run(Algorithm algorithm, const Cluster& cluster) {
  if (algorithm == Algorithm::torus) return cluster.torus.has_value();
  if (algorithm != Algorithm::in_switch) return true;
  return has_adding_fabric(cluster) || std::ranges::any_of(cluster.pools, has_adding_nvswitch);
}

std::vector<Algorithm> algorithms_for(Operation operation, const TransferOptions& options,
                                      std::span<const Group> groups, const Network& network) {
  if (operation >= Operation::send_recv) return {Algorithm::automatic};
  const bool obeys = operation == Operation::all_reduce || !options.pins_all_reduce_only;
  if (options.pinned != Algorithm::automatic && obeys) return {options.pinned};
  if (network.grid()) return {Algorithm::torus};
  std::vector<Algorithm> choices{Algorithm::ring};
  if (operation != Operation::all_reduce) return choices;
  const bool leaves_domain = std::ranges::any_of(groups, [&](const Group& group) {
    return network.domain_of(group.device(0)) != network.domain_of(group.device(group.size() - 1));
  });
  if (leaves_domain) choices.insert(choices.end(), {Algorithm::two_level, Algorithm::tree});
  if (std::ranges::any_of(network.cluster().pools, has_adding_nvswitch)) {
    choices.push_back(Algorithm::in_switch);
  }
  return choices;
}

Latency add_traffic(Operation operation, Algorithm algorithm, const Group& group,
                    const Network& network, const TransferOptions& options,
                    const Coefficients& coefficients, Traffic& traffic) {
  Latency latency = add_hops(operation, algorithm, group, network, options, coefficients, traffic);
  const Count sites = std::min(
      group.size(), network.sites_spanned(group.device(0), group.device(group.size() - 1)));
  if (sites == 1) return latency;
  // A ring passes through every site, a tree through one on each level, and all else goes straight.
  const bool is_tree = kRecipes[algorithm].across == trees_across_domains;
  const bool is_chain = operation < Operation::send_recv && operation != Operation::all_to_all;
  latency.flight =
      network.cluster().sites->latency * (!is_chain ? 1
                                          : is_tree ? doublings_to(sites)
                                                    : std::min(sites, group.size() - 1));
  return latency;
}

}  // namespace rehearse
