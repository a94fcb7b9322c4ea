#pragma once

#include "models/hardware/cluster.hpp"

namespace rehearse {

/// What joins a cluster's nodes, over all its sites. The link between sites is rented.
struct NetworkParts {
  /// Those of each tier.
  Count leaves = 0;
  Count spines = 0;
  Count cores = 0;
  Count node_links = 0;
  Count switch_links = 0;
  Dollars switch_price{};
  Dollars link_price{};

  [[nodiscard]] Count switches() const { return leaves + spines + cores; }
  [[nodiscard]] Count links() const { return node_links + switch_links; }
  [[nodiscard]] Dollars price() const { return switch_price * switches() + link_price * links(); }
};

struct Purchase {
  Dollars machines;
  NetworkParts network;
  /// The same devices for rent, and the machine that this price is from.
  std::optional<DollarsPerSecond> rent{};
  std::string rented_as{};

  [[nodiscard]] Dollars price() const { return machines + network.price(); }
};

/// Without a `fabric`, those of a fat tree that is not oversubscribed.
NetworkParts network_parts_of(const Cluster& cluster);

/// Nothing unless each has a `purchase_price`.
std::optional<Dollars> purchase_price_of_machines(const Cluster& cluster);

}  // namespace rehearse
