#pragma once

#include "models/hardware/cluster.hpp"
#include "tools/io/document/document.hpp"
#include "tools/io/scenario/keys.hpp"

namespace rehearse {

/// Reads `cluster.network` into a cluster that has its workers and servers, and checks that every
/// one of them can be reached.
void read_network(const Node& node, Cluster& cluster, const Catalog& catalog);
ValueType<DrawnNetwork> network_type();

/// `node[3]`, `server[0]` or the name of a switch.
std::string name_of(DrawnNetwork::End end, const DrawnNetwork& network);

/// Turns a drawn network into `sites` where it is just that: equal runs of nodes on a switch each,
/// whose switches are all joined alike over long distances.
void take_drawn_sites(Cluster& cluster);

}  // namespace rehearse
