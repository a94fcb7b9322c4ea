#include "models/network/drawn_fabric.hpp"

namespace rehearse {

using EndKind = DrawnNetwork::EndKind;

DrawnFabric::DrawnFabric(const Cluster& cluster)
    : nodes_(node_count(cluster)),
      servers_(cluster.servers && !cluster.servers->colocated ? cluster.servers->nodes : 0) {
  for (Count end = 0; end < nodes_ + servers_; ++end) router_.add_endpoint();
  for (std::size_t i = 0; i < cluster.network->switches.size(); ++i) router_.add_switch();
  for (const DrawnNetwork::Cable& cable : cluster.network->links) {
    router_.connect(vertex_of(cable.from), vertex_of(cable.to), cable.bandwidth, cable.latency);
  }
}

Router::Vertex DrawnFabric::vertex_of(End end) const {
  if (end.kind == EndKind::node) return end.index;
  return nodes_ + (end.kind == EndKind::server ? 0 : servers_) + end.index;
}

std::optional<Count> DrawnFabric::node_at(Router::Vertex vertex) const {
  if (static_cast<Count>(vertex) >= nodes_) return std::nullopt;
  return static_cast<Count>(vertex);
}

std::optional<DrawnFabric::End> DrawnFabric::first_unreachable() const {
  for (Count index = 1; index < nodes_ + servers_; ++index) {
    const End end =
        index < nodes_ ? End{EndKind::node, index} : End{EndKind::server, index - nodes_};
    if (!route(end, {EndKind::node, 0}).exists) return end;
  }
  return std::nullopt;
}

}  // namespace rehearse
