#pragma once

#include "models/hardware/cluster.hpp"
#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/value_types.hpp"

namespace rehearse {

inline constexpr Count kMaxServers = 8192;

/// The reducer that Google recommends.
inline constexpr std::string_view kUsualServer = "n1-highcpu-16";

/// As many of them as match the workers' bandwidth.
Servers usual_servers(const Cluster& cluster, const Catalog& catalog);

Cluster read_cluster(const Node& node, const Catalog& catalog);
Json write_cluster(const Cluster& cluster);
Format cluster_format();

}  // namespace rehearse
