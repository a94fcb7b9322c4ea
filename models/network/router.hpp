#pragma once

#include <memory>
#include <vector>

#include "sim/units.hpp"

namespace rehearse {

/// A directed graph of links, and the equal-cost shortest routes through it.
class Router {
 public:
  using Vertex = std::size_t;

  struct Edge {
    Vertex from;
    Vertex to;
    BytesPerSecond bandwidth;
    Seconds latency;
  };
  struct Hop {
    std::size_t edge;
    /// The part of the route's traffic on this edge.
    double share;
  };
  struct Route {
    bool exists = false;
    std::vector<Hop> hops;
    /// That of the slowest of the equal-cost paths.
    Seconds latency;
  };

  Router();
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;
  ~Router();

  /// Traffic passes through an endpoint only where no path of switches exists.
  Vertex add_endpoint();
  Vertex add_switch();
  /// Adds edge `2k` from `a` to `b` and edge `2k + 1` back.
  void connect(Vertex a, Vertex b, BytesPerSecond bandwidth, Seconds latency = {});

  [[nodiscard]] const Edge& edge(std::size_t index) const;
  /// Where paths fork, traffic divides in proportion to bandwidth. Safe to call from any thread.
  [[nodiscard]] const Route& route(Vertex from, Vertex to) const;

 private:
  struct Graph;
  std::unique_ptr<Graph> graph_;
};

}  // namespace rehearse
