#pragma once

#include <optional>

#include "models/hardware/cluster.hpp"
#include "models/network/router.hpp"

namespace rehearse {

/// The graph of a `cluster.network`.
class DrawnFabric {
 public:
  using End = DrawnNetwork::End;

  explicit DrawnFabric(const Cluster& cluster);

  [[nodiscard]] const Router::Route& route(End from, End to) const {
    return router_.route(vertex_of(from), vertex_of(to));
  }
  [[nodiscard]] const Router::Edge& edge(std::size_t index) const { return router_.edge(index); }
  /// The worker node at a vertex, if it is one.
  [[nodiscard]] std::optional<Count> node_at(Router::Vertex vertex) const;

  /// The first node or server that node 0 cannot reach.
  [[nodiscard]] std::optional<End> first_unreachable() const;

 private:
  [[nodiscard]] Router::Vertex vertex_of(End end) const;

  Count nodes_;
  Count servers_;
  Router router_;
};

}  // namespace rehearse
