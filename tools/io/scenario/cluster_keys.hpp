#pragma once

#include "models/hardware/cluster.hpp"
#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/cluster_defaults.hpp"
#include "tools/io/scenario/value_types.hpp"

namespace rehearse {

Cluster read_cluster(const Node& node, const Catalog& catalog);
Json write_cluster(const Cluster& cluster);
Format cluster_format();

}  // namespace rehearse
