#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/io/scenario/scenario.hpp"

namespace rehearse {

/// Hardware that could be rented: a machine type at one count, with or without servers.
struct Offer {
  std::shared_ptr<const Cluster> cluster;
  /// Its servers were added as reducers, and are no parameter servers.
  bool only_reducers = false;
};

struct Rejection {
  std::string option;
  std::string reason;
};

struct Offers {
  std::vector<Offer> offers;
  /// Hardware that the workload rules out before speed counts.
  std::vector<Rejection> rejected;
};

/// How much of a given cluster a plan may take.
enum class Parts : std::uint8_t {
  whole,
  /// All of it, or some of its pools or sites.
  useful,
  /// Some of its nodes, which are all alike.
  fewer_nodes
};

/// The scenario's own cluster, else all that the catalog has within the limits.
Offers offers_for(const Scenario& scenario, const Catalog& catalog,
                  std::optional<Count> max_devices, Parts parts);

}  // namespace rehearse
