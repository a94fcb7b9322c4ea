#pragma once

#include <string_view>

#include "models/hardware/cluster.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

inline constexpr Count kMaxServers = 8192;

/// The reducer that Google recommends.
inline constexpr std::string_view kUsualServer = "n1-highcpu-16";

/// As many of them as match the workers' bandwidth.
Servers usual_servers(const Cluster& cluster, const Catalog& catalog);

/// What Vertex AI adds to every price, as a fraction.
double vertex_premium();
/// Sets the platform, and with it the prices.
void move_to_vertex(Cluster& cluster);

/// The `nodes` of servers whose number the scenario leaves out.
inline constexpr Count kUncounted = 0;

/// Fills in what follows from the size of a cluster, its servers and its NICs, and notes each.
/// Throws for one that is too large or contradicts itself, at `node`, the map that gave it.
Cluster with_defaults(Cluster cluster, const Node& node);
/// Steps of that, for those who need one early.
void assume_nics(Cluster& cluster);
void check_size(const Cluster& cluster, const Node& node);
void count_servers(Cluster& cluster, const Node& node);

}  // namespace rehearse
