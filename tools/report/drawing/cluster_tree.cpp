#include "tools/report/drawing/cluster_tree.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "models/hardware/purchase.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using Kind = ClusterPart::Kind;
using Loads = std::vector<const StepTrace::LinkLoad*>;

constexpr Count kMostSideBySide = 4;
constexpr std::size_t kMostUnlike = 6;

struct Nodes {
  Count first;
  Count count;
};

std::string bit_rate_text(BytesPerSecond rate) {
  const double gigabits = rate / kGigabitPerSecond;
  return gigabits >= 1000 ? number_text(gigabits / 1000) + " Tbit/s"
                          : number_text(gigabits) + " Gbit/s";
}

std::string switches_text(Count count, std::string_view kind) {
  return count == 1 ? fmt::format("{} switch", kind)
                    : fmt::format("{} {} switches", exact_text(count), kind);
}

class TreeBuilder {
 public:
  TreeBuilder(const Cluster& cluster, const StepTrace* trace)
      : cluster_(cluster),
        trace_(trace),
        fabric_(cluster.fabric.value_or(Fabric{})),
        parts_(network_parts_of(cluster)) {}

  [[nodiscard]] ClusterPart build() const {
    const Nodes all{0, node_count(cluster_)};
    if (cluster_.sites) {
      ClusterPart top{
          Kind::wide_area,
          fmt::format("between the sites: {}", cluster_.sites->latency > Seconds{}
                                                   ? time_text(cluster_.sites->latency) + " one way"
                                                   : "a long link")};
      top.children = fold(all, nodes_per_site(cluster_), kMostSideBySide, {"site", "sites"},
                          &TreeBuilder::site);
      return top;
    }
    ClusterPart top = cluster_.network ? drawn_network() : fabric(all, kMostSideBySide);
    if (cluster_.servers && !cluster_.servers->colocated) add_servers(top);
    if (top.children.size() > 1 || top.children.front().count > 1) return top;
    ClusterPart lone = std::move(top.children.front());
    lone.uplink.reset();
    return lone;
  }

 private:
  using Maker = ClusterPart (TreeBuilder::*)(Nodes, Count columns) const;

  [[nodiscard]] const Pool& pool_of(Count node) const {
    return cluster_.pools[slot_of(cluster_, first_device_of(cluster_, node)).pool];
  }

  /// Cuts the nodes into units. Each run of like units is one part, but for those that there are
  /// columns for.
  [[nodiscard]] std::vector<ClusterPart> fold(Nodes nodes, Count unit, Count columns,
                                              std::pair<const char*, const char*> noun, Maker make,
                                              Count most = kMostSideBySide) const {
    const auto unit_at = [&](Count first) {
      return Nodes{first, std::min(unit, nodes.first + nodes.count - first)};
    };
    const auto traits_of = [&](Nodes its) {
      const bool has_fault = std::ranges::any_of(cluster_.faults, [&](const Fault& fault) {
        return its.first <= fault.node && fault.node < its.first + its.count;
      });
      return std::tuple(&pool_of(its.first), &pool_of(its.first + its.count - 1), its.count,
                        has_fault ? its.first : -1);
    };
    // The first node of each, and its units.
    std::vector<std::pair<Count, Count>> runs;
    for (Count first = nodes.first; first < nodes.first + nodes.count; first += unit) {
      if (runs.empty() || (runs.size() < kMostUnlike &&
                           traits_of(unit_at(first)) != traits_of(unit_at(runs.back().first))))
        runs.emplace_back(first, 0);
      ++runs.back().second;
    }
    while (std::ssize(runs) < std::min(columns, most)) {
      const auto longest = std::ranges::max_element(runs, {}, &std::pair<Count, Count>::second);
      if (longest->second == 1) break;
      const std::pair rest(longest->first + unit, std::exchange(longest->second, 1) - 1);
      runs.insert(longest + 1, rest);
    }
    std::vector<ClusterPart> parts;
    for (const auto& [first, count] : runs) {
      ClusterPart& part = parts.emplace_back(
          (this->*make)(unit_at(first), std::max<Count>(1, columns / std::ssize(runs))));
      part.count = count;
      const bool is_rest =
          parts.size() > 1 && traits_of(unit_at(first - unit)) == traits_of(unit_at(first));
      (part.kind < Kind::leaf || make == &TreeBuilder::site ? part.frame : part.name) =
          count == 1
              ? fmt::format("{} {}", noun.first, ceil_div(first, unit))
              : fmt::format("{} {}{}", exact_text(count), is_rest ? "more " : "", noun.second);
    }
    return parts;
  }

  /// Those of some nodes, and with `pair`, of one axis or server. Beyond the devices that were
  /// looked at, links are like the last ones before them.
  [[nodiscard]] Loads loads_at(LinkKind kind, Nodes nodes, std::optional<Count> pair = {}) const {
    if (trace_ == nullptr) return {};
    const Count begin = first_device_of(cluster_, nodes.first);
    const Count end = first_device_of(cluster_, nodes.first + nodes.count);
    std::map<Count, std::set<const StepTrace::LinkLoad*>> by_place;
    for (const auto& [link, folded] : trace_->places) {
      if (link.kind != kind || link.first_device >= end ||
          pair.value_or(link.index / 2) != link.index / 2)
        continue;
      const Count last = link.first_device + link.devices - 1;
      by_place[last >= begin ? end : last / (end - begin)].insert(&trace_->links[folded]);
    }
    if (by_place.empty()) return {};
    return {by_place.rbegin()->second.begin(), by_place.rbegin()->second.end()};
  }

  [[nodiscard]] ClusterPart site(Nodes nodes, Count columns) const {
    ClusterPart part = fabric(nodes, columns);
    part.uplink = {bit_rate_text(cluster_.sites->bandwidth), loads_at(LinkKind::site, nodes)};
    return part;
  }

  [[nodiscard]] ClusterPart fabric(Nodes nodes, Count columns) const {
    if (!cluster_.fabric || nodes.count <= fabric_.nodes_per_leaf) {
      const Count switches = parts_.switches() / site_count(cluster_);
      return {.kind = Kind::leaf,
              .name = cluster_.torus    ? "data centre network"
                      : cluster_.fabric ? switches_text(std::max<Count>(1, switches), "leaf")
                      : cluster_.network || parts_.spines == 0
                          ? "network"
                          : fmt::format("{} under {}",
                                        switches_text(parts_.leaves / site_count(cluster_), "leaf"),
                                        switches_text(ceil_div(parts_.spines + parts_.cores,
                                                               site_count(cluster_)),
                                                      "spine")),
              .children = domains(nodes, columns)};
    }
    const Count pod_nodes = fabric_.nodes_per_leaf * fabric_.leaves_per_pod.value_or(nodes.count);
    if (nodes.count <= pod_nodes) return spine(nodes, columns);
    return {.kind = Kind::core,
            .name = switches_text(std::max<Count>(1, parts_.cores / site_count(cluster_)), "core"),
            .children = fold(nodes, pod_nodes, columns, {"pod", "pods"}, &TreeBuilder::pod, 2)};
  }

  [[nodiscard]] ClusterPart spine(Nodes nodes, Count columns) const {
    const Count spines =
        std::max<Count>(1, ceil_div(parts_.spines * nodes.count, node_count(cluster_)));
    const bool has_core = parts_.cores > 0 && !fabric_.leaves_per_pod;
    ClusterPart part{Kind::spine,
                     switches_text(spines + (has_core ? parts_.cores / site_count(cluster_) : 0),
                                   has_core ? "spine and core" : "spine")};
    part.children =
        fold(nodes, fabric_.nodes_per_leaf, columns, {"leaf", "leaves"}, &TreeBuilder::leaf);
    const Machine& machine = pool_of(nodes.first).machine;
    const Count rails = fabric_.kind == FabricKind::rail
                            ? std::min(machine.devices, machine.nics.value_or(Nics{}).count)
                            : 1;
    for (ClusterPart& leaf : part.children) {
      leaf.uplink->strands = std::min(spines, kMostSideBySide);
      if (rails > 1)
        leaf.name = fmt::format("{}{} rail leaves",
                                leaf.count > 1 ? exact_text(leaf.count) + " x " : "", rails);
    }
    return part;
  }

  [[nodiscard]] BytesPerSecond uplinks_of_leaf(Count node) const {
    return pool_of(node).machine.nics.value_or(Nics{}).total() * fabric_.nodes_per_leaf /
           fabric_.oversubscription;
  }

  [[nodiscard]] ClusterPart pod(Nodes nodes, Count columns) const {
    ClusterPart part = spine(nodes, columns);
    part.uplink = {bit_rate_text(uplinks_of_leaf(nodes.first) * *fabric_.leaves_per_pod /
                                 fabric_.core_oversubscription),
                   loads_at(LinkKind::pod_uplink, nodes), kMostSideBySide};
    return part;
  }

  [[nodiscard]] ClusterPart leaf(Nodes nodes, Count columns) const {
    return {.kind = Kind::leaf,
            .name = {},
            .uplink = DrawnLink{bit_rate_text(uplinks_of_leaf(nodes.first)),
                                loads_at(LinkKind::uplink, nodes)},
            .children = domains(nodes, columns)};
  }

  [[nodiscard]] std::vector<ClusterPart> domains(Nodes nodes, Count columns) const {
    const Pool& pool = pool_of(nodes.first);
    const Count size = scale_up_domain_size(cluster_, pool) / pool.machine.devices;
    if (cluster_.torus)
      return fold(nodes, size, columns, {"slice", "slices"}, &TreeBuilder::domain, 2);
    return fold(nodes, size, columns,
                size > 1 ? std::pair("rack", "racks") : std::pair("node", "nodes"),
                &TreeBuilder::domain);
  }

  [[nodiscard]] ClusterPart domain(Nodes nodes, Count /*columns*/) const {
    const Machine& machine = pool_of(nodes.first).machine;
    ClusterPart part{cluster_.torus ? Kind::slice : nodes.count > 1 ? Kind::rack : Kind::node, {}};
    part.first_device = first_device_of(cluster_, nodes.first);
    part.devices = first_device_of(cluster_, nodes.first + nodes.count) - part.first_device;
    const Accelerator& device = *machine.accelerator;
    std::string title = device.provenance.title.empty() ? device.name : device.provenance.title;
    if (title.starts_with("NVIDIA ")) title.erase(0, title.find(' ') + 1);
    part.detail = fmt::format("{} x {}", exact_text(part.devices), title);
    const Nics nics = machine.nics.value_or(Nics{});
    part.uplink = {cluster_.network ? ""
                   : nics.count * nodes.count == 1
                       ? bit_rate_text(nics.bandwidth)
                       : fmt::format("{} x {}", exact_text(nics.count * nodes.count),
                                     bit_rate_text(nics.bandwidth)),
                   loads_at(machine.nics ? LinkKind::nic : LinkKind::cable, nodes),
                   std::min<Count>(nics.count, 8)};
    if (cluster_.torus) {
      for (Count axis = 0; axis < std::ssize(cluster_.torus->shape); ++axis)
        part.inside.push_back(
            {std::string(1, "xyz"[axis]), loads_at(LinkKind::torus, nodes, axis)});
    } else if (part.devices > 1) {
      part.inside.push_back({fmt::format("{} {}", name_of(machine.interconnect.kind),
                                         rate_text(machine.interconnect.bandwidth)),
                             loads_at(LinkKind::interconnect, nodes)});
    }
    return part;
  }

  /// Each node hangs on the first switch that it is linked to.
  [[nodiscard]] ClusterPart drawn_network() const {
    using EndKind = DrawnNetwork::EndKind;
    const DrawnNetwork& network = *cluster_.network;
    std::vector<Count> switch_of(node_count(cluster_), -1);
    std::map<Count, DrawnLink> of_node;
    std::map<Count, DrawnLink> of_switch;
    std::map<std::pair<EndKind, Count>, BytesPerSecond> rates;
    std::multimap<Count, const StepTrace::LinkLoad*> loads;
    if (trace_ != nullptr) {
      for (const auto& [link, folded] : trace_->places) {
        if (link.kind == LinkKind::cable) loads.emplace(link.index / 2, &trace_->links[folded]);
      }
    }
    for (const DrawnNetwork::Cable& cable : network.links) {
      for (const auto& [near, far] :
           {std::pair(cable.from, cable.to), std::pair(cable.to, cable.from)}) {
        const bool is_node = near.kind == EndKind::node;
        if (!is_node &&
            (near.kind != EndKind::network_switch || far.kind != EndKind::network_switch))
          continue;
        if (is_node && far.kind == EndKind::network_switch && switch_of[near.index] < 0)
          switch_of[near.index] = far.index;
        DrawnLink& link = (is_node ? of_node : of_switch)[near.index];
        link.rate = bit_rate_text(rates[{near.kind, near.index}] += cable.bandwidth);
        const auto [begin, end] = loads.equal_range(&cable - network.links.data());
        for (auto its = begin; its != end; ++its) link.loads.push_back(its->second);
      }
    }
    std::vector<Nodes> groups;
    for (Count node = 0; node < std::ssize(switch_of); ++node) {
      if (node == 0 || (switch_of[node] != switch_of[node - 1] && groups.size() < kMostUnlike))
        groups.push_back({node, 0});
      ++groups.back().count;
    }
    ClusterPart top{Kind::spine, "drawn network of " + plural(std::ssize(network.links), "link")};
    for (const Nodes& group : groups) {
      std::vector<ClusterPart> nodes =
          domains(group, std::max<Count>(1, kMostSideBySide / std::ssize(groups)));
      for (ClusterPart& its : nodes) {
        const DrawnLink& cable = of_node[slot_of(cluster_, its.first_device).node];
        its.uplink = {cable.rate, cable.loads.empty() ? its.uplink->loads : cable.loads};
      }
      const Count own = switch_of[group.first];
      if (own < 0 || groups.size() == 1) {
        std::ranges::move(nodes, std::back_inserter(top.children));
        continue;
      }
      const bool has_others = switch_of[group.first + group.count - 1] != own;
      top.children.push_back({.kind = Kind::leaf,
                              .name = network.switches[own] + (has_others ? " and others" : ""),
                              .uplink = of_switch[own],
                              .children = std::move(nodes)});
    }
    return top;
  }

  /// The busiest, and all the others.
  void add_servers(ClusterPart& top) const {
    const Servers& servers = *cluster_.servers;
    Loads loads = loads_at(LinkKind::server_nic, {0, node_count(cluster_)});
    std::ranges::stable_sort(loads, std::greater<>(), &StepTrace::LinkLoad::mean);
    const std::string rate =
        servers.machine.nics ? bit_rate_text(servers.machine.nics->total()) : "";
    Loads others = loads;
    const auto is_of_first = [&](const auto* its) {
      return its->link.index / 2 == loads.front()->link.index / 2;
    };
    if (!std::ranges::all_of(others, is_of_first)) std::erase_if(others, is_of_first);
    top.children.push_back({.kind = Kind::server,
                            .name = "server",
                            .detail = servers.machine.name,
                            .uplink = DrawnLink{rate, loads}});
    if (servers.nodes > 1)
      top.children.push_back({.kind = Kind::server,
                              .name = plural(servers.nodes - 1, "more server"),
                              .detail = servers.machine.name,
                              .count = servers.nodes - 1,
                              .uplink = DrawnLink{rate, others}});
  }

  const Cluster& cluster_;
  const StepTrace* trace_;
  Fabric fabric_;
  NetworkParts parts_;
};

}  // namespace

double DrawnLink::mean() const {
  return loads.empty() ? 0 : std::ranges::max(loads, {}, &StepTrace::LinkLoad::mean)->mean;
}

ClusterPart tree_of(const Cluster& cluster, const StepTrace* trace) {
  return TreeBuilder(cluster, trace).build();
}

}  // namespace rehearse
