#include "models/network/router.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <mutex>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <boost/graph/reverse_graph.hpp>

namespace rehearse {
namespace {

using Cost = std::int64_t;
constexpr Cost kUnreachable = std::numeric_limits<Cost>::max();
constexpr Cost kCostOfPassingAnEndpoint = 1'000'000;

struct Arc {
  std::size_t edge;
  Cost cost;
};

}  // namespace

struct Router::Graph {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, boost::no_property, Arc>
      arcs;
  std::vector<Cost> cost_of_leaving;
  std::vector<Edge> edges;
  /// For each vertex, its edges that lead to switches. A switch may have thousands of others.
  std::vector<std::vector<std::size_t>> to_switches;

  std::mutex cache_lock;
  std::map<Vertex, std::vector<Cost>> costs;
  std::map<std::pair<Vertex, Vertex>, Route> routes;

  Vertex add_vertex(Cost cost) {
    cost_of_leaving.push_back(cost);
    to_switches.emplace_back();
    return boost::add_vertex(arcs);
  }

  const std::vector<Cost>& costs_to(Vertex goal) {
    std::vector<Cost>& known = costs[goal];
    if (known.empty()) {
      known.resize(cost_of_leaving.size());
      const auto reversed = boost::make_reverse_graph(arcs);
      boost::dijkstra_shortest_paths_no_color_map(
          reversed, goal,
          boost::weight_map(boost::get(&Arc::cost, reversed)).distance_map(known.data()));
    }
    return known;
  }

  /// The same for paths of switches alone, which is all that most networks need. Of the endpoints,
  /// it covers only `from`.
  [[nodiscard]] std::vector<Cost> costs_over_switches(Vertex from, Vertex goal) const {
    std::vector<Cost> cost(cost_of_leaving.size(), kUnreachable);
    cost[goal] = 0;
    std::vector<Vertex> reached{goal};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (const std::size_t index : to_switches[reached[next]]) {
        const Vertex further = edges[index].to;
        if (cost[further] != kUnreachable) continue;
        cost[further] = cost[reached[next]] + 1;
        reached.push_back(further);
      }
    }
    for (const auto arc : boost::make_iterator_range(boost::out_edges(from, arcs))) {
      const Cost rest = cost[boost::target(arc, arcs)];
      if (rest != kUnreachable) cost[from] = std::min(cost[from], rest + arcs[arc].cost);
    }
    return cost;
  }

  [[nodiscard]] std::vector<std::size_t> next_edges(Vertex at, Vertex goal,
                                                    const std::vector<Cost>& cost) const {
    std::vector<std::size_t> next;
    const auto add_if_shortest = [&](std::size_t index) {
      if (edges[index].from == at && cost[edges[index].to] == cost[at] - cost_of_leaving[at])
        next.push_back(index);
    };
    if (cost[at] == cost_of_leaving[at]) {
      for (const auto arc : boost::make_iterator_range(boost::in_edges(goal, arcs)))
        add_if_shortest(arcs[arc].edge);
    } else if (cost[at] < kCostOfPassingAnEndpoint) {
      std::ranges::for_each(to_switches[at], add_if_shortest);
    } else {
      for (const auto arc : boost::make_iterator_range(boost::out_edges(at, arcs)))
        add_if_shortest(arcs[arc].edge);
    }
    return next;
  }

  Route find_route(Vertex from, Vertex to) {
    const std::vector<Cost> direct = costs_over_switches(from, to);
    const std::vector<Cost>& cost = direct[from] != kUnreachable ? direct : costs_to(to);
    Route route;
    if (cost[from] == kUnreachable) return route;
    route.exists = true;
    struct Arrival {
      double share = 0;
      Seconds latency;
    };
    // Farthest first, so that all the traffic into a vertex is known before it moves on.
    std::map<std::pair<Cost, Vertex>, Arrival, std::greater<>> front{{{cost[from], from}, {1, {}}}};
    while (front.begin()->first.second != to) {
      const auto here = front.extract(front.begin());
      const std::vector<std::size_t> next = next_edges(here.key().second, to, cost);
      BytesPerSecond total;
      for (const std::size_t index : next) total += edges[index].bandwidth;
      for (const std::size_t index : next) {
        const Edge& edge = edges[index];
        const double share = here.mapped().share * (edge.bandwidth / total);
        route.hops.push_back({index, share});
        Arrival& there = front[{cost[edge.to], edge.to}];
        there.share += share;
        there.latency = std::max(there.latency, here.mapped().latency + edge.latency);
      }
    }
    route.latency = front.begin()->second.latency;
    return route;
  }
};

Router::Router() : graph_(std::make_unique<Graph>()) {}
Router::~Router() = default;

Router::Vertex Router::add_endpoint() { return graph_->add_vertex(kCostOfPassingAnEndpoint); }
Router::Vertex Router::add_switch() { return graph_->add_vertex(1); }

void Router::connect(Vertex a, Vertex b, BytesPerSecond bandwidth, Seconds latency) {
  for (const Edge& edge : {Edge{a, b, bandwidth, latency}, Edge{b, a, bandwidth, latency}}) {
    boost::add_edge(edge.from, edge.to,
                    Arc{graph_->edges.size(), graph_->cost_of_leaving[edge.from]}, graph_->arcs);
    if (graph_->cost_of_leaving[edge.to] < kCostOfPassingAnEndpoint)
      graph_->to_switches[edge.from].push_back(graph_->edges.size());
    graph_->edges.push_back(edge);
  }
}

const Router::Edge& Router::edge(std::size_t index) const { return graph_->edges[index]; }

const Router::Route& Router::route(Vertex from, Vertex to) const {
  const std::scoped_lock lock(graph_->cache_lock);
  const auto [entry, is_new] = graph_->routes.try_emplace({from, to});
  if (is_new) entry->second = graph_->find_route(from, to);
  return entry->second;
}

}  // namespace rehearse
