#include "models/collective/phases.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {
namespace {

Count size_of(DomainPartition::Members members) { return static_cast<Count>(members.size()); }

/// Returns the longest of the hops.
Seconds ring_hops(const CollectiveContext& context, DomainPartition::Members members,
                  double share) {
  Seconds hop;
  for (std::size_t i = 0; members.size() > 1 && i < members.size(); ++i) {
    hop = std::max(hop, context.network.pass_on(members[i], members[(i + 1) % members.size()],
                                                members, share, context.traffic));
  }
  return hop;
}

Seconds ring_on(const CollectiveContext& context, DomainPartition::Members members) {
  return ring_hops(context, members, context.portion(size_of(members))) * (size_of(members) - 1);
}

/// Every domain sends `share` in all to the one `distance` on. Returns the longest of the hops.
Seconds domain_hops(const CollectiveContext& context, Count distance, double share,
                    bool split_by_member) {
  share *= context.crowding;
  Seconds hop;
  const auto& domains = context.domains.listed();
  for (std::size_t domain = 0; domain < domains.size(); ++domain) {
    const double each = split_by_member ? share / size_of(domains[domain]) : share;
    for (std::size_t i = 0; i < domains[domain].size(); ++i) {
      const Count peer = context.domains.counterpart(domain, i, distance);
      hop = std::max(hop, context.network.send(domains[domain][i], peer, each, context.traffic));
    }
  }
  return hop;
}

}  // namespace

Seconds flat_ring(const CollectiveContext& context) {
  const Count domains = context.domains.count();
  if (domains == 1) return rings_within_domains(context);
  const double share = context.portion(context.group.size());
  Seconds local;
  for (const DomainPartition::Members members : context.domains.listed()) {
    local = std::max(local, ring_hops(context, members, share * (1 - 1.0 / size_of(members))));
  }
  return local * (context.group.size() - domains) +
         domain_hops(context, 1, share, true) * (domains - 1);
}

Seconds rings_within_domains(const CollectiveContext& context) {
  Seconds path;
  for (const DomainPartition::Members members : context.domains.listed()) {
    path = std::max(path, ring_on(context, members));
  }
  return path;
}

Seconds switches_within_domains(const CollectiveContext& context) {
  Seconds path;
  for (const DomainPartition::Members members : context.domains.listed()) {
    if (members.size() < 2 || !context.network.reduces_in_switch(members.front())) {
      path = std::max(path, ring_on(context, members));
      continue;
    }
    // Over the two passes of an all-reduce, each way carries the buffer and one slice of it.
    const double share =
        context.operation == Operation::all_reduce ? (1 + 1.0 / size_of(members)) / 2 : 1;
    for (const Count device : members) {
      Seconds trip;
      for (const Direction direction : {Direction::outward, Direction::inward}) {
        trip +=
            context.network.to_switch(device, direction, share * context.overhead, context.traffic);
      }
      path = std::max(path, trip);
    }
  }
  return path;
}

Seconds rings_across_domains(const CollectiveContext& context) {
  const Count domains = context.domains.count();
  if (domains == 1) return {};
  return domain_hops(context, 1, context.portion(domains), true) * (domains - 1);
}

Seconds trees_across_domains(const CollectiveContext& context) {
  const Count domains = context.domains.count();
  if (domains == 1) return {};
  // In a double binary tree every domain sends the whole buffer up and down, unless it has only
  // one peer. Half of a tree's edges join neighbours, a quarter span two domains, and so on.
  const bool whole = context.operation == Operation::all_reduce && domains > 2;
  const double share = whole ? context.overhead : context.portion(domains);
  const Count depth = doublings_to(domains);
  Seconds hop;
  for (Count level = 0; level < depth; ++level) {
    const double part = std::exp2(-std::min(level + 1, depth - 1));
    hop = std::max(hop, domain_hops(context, Count{1} << level, share * part, true));
  }
  return hop * depth;
}

Seconds switches_across_domains(const CollectiveContext& context) {
  if (context.domains.count() == 1) return {};
  const Cluster& cluster = context.network.cluster();
  Seconds hop;
  for (const DomainPartition::Members members : context.domains.listed()) {
    // The buffer goes up once and comes down once, and a leaf forwards only its own sum.
    const double share = context.overhead / (2 * size_of(members));
    const double beyond = cluster.fabric ? share / cluster.fabric->nodes_per_leaf : 0;
    for (const Count device : members) {
      for (const Direction direction : {Direction::outward, Direction::inward}) {
        hop = std::max(
            hop, context.network.to_fabric(device, direction, share, beyond, context.traffic));
      }
    }
  }
  return hop;
}

Seconds direct_exchange(const CollectiveContext& context) {
  const Group& group = context.group;
  const double share = context.overhead / group.size();
  Seconds path;
  for (const Count from : group.members) {
    // Messages to other domains are posted one by one; those inside go out together.
    Seconds local;
    Seconds remote;
    const Count domain = context.network.domain_of(from);
    for (Count position = 0; position < group.size(); ++position) {
      const Count to = group.device(position);
      const Seconds hop = context.network.send(from, to, share, context.traffic);
      if (context.network.domain_of(to) == domain) {
        local = std::max(local, hop);
      } else {
        remote += hop;
      }
    }
    path = std::max(path, local + remote);
  }
  return path;
}

Seconds exchange_within_domains(const CollectiveContext& context) {
  Seconds hop;
  for (const DomainPartition::Members members : context.domains.listed()) {
    const double share = context.overhead / size_of(members);
    for (const Count from : members) {
      for (const Count to : members) {
        hop = std::max(hop, context.network.send(from, to, share, context.traffic));
      }
    }
  }
  return hop;
}

Seconds exchange_across_domains(const CollectiveContext& context) {
  const Count domains = context.domains.count();
  Seconds path;
  for (Count distance = 1; distance < domains; ++distance) {
    path += domain_hops(context, distance, context.overhead / domains, false);
  }
  return path;
}

}  // namespace rehearse
