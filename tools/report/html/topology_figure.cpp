#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "models/training/job/placement.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/html/figures.hpp"

namespace rehearse {
namespace {

constexpr Count kMostDomains = 4;
constexpr Count kMostDevicesDrawn = 8;

using Links = std::vector<const StepTrace::LinkLoad*>;

/// The nodes or TPU slices, switches and servers to draw, with the loads of the links between them.
class ClusterPicture {
 public:
  ClusterPicture(const Result& result, const TimeUnit& unit,
                 const std::map<Count, std::size_t>& rows)
      : result_(result),
        cluster_(*result.job.cluster),
        trace_(*result.trace),
        unit_(unit),
        rows_(rows),
        placement_(result.job),
        size_(cluster_.torus ? product_of(cluster_.torus->shape) : 0),
        count_(cluster_.torus ? cluster_.torus->slices : node_count(cluster_)) {}

  [[nodiscard]] Json json() const {
    const bool has_servers = cluster_.servers && !cluster_.servers->colocated;
    const bool has_tiers = cluster_.fabric || cluster_.network;
    Json domains;
    for (const Count domain : domains_shown()) domains.push_back(domain_json(domain));
    Json picture{{"domains", domains},
                 {"traffic", traffic_json()},
                 {"caption", fmt::format("{}{}. Each line is the busiest link of its kind there.",
                                         hardware_phrase(cluster_),
                                         count_ > kMostDomains
                                             ? fmt::format("; {} of {} are drawn", domains.size(),
                                                           exact_text(count_))
                                             : "")}};
    if (count_ > 1 || has_servers) picture["network"] = has_tiers ? "leaf switches" : "network";
    if (count_ > 1 && has_tiers)
      picture["spine"] = {
          {"name", cluster_.network ? "drawn network" : "spine switches"},
          {"link", link_json(links_at(cluster_.network ? LinkKind::cable : LinkKind::uplink, 0,
                                      device_count(cluster_)))}};
    if (has_servers) picture["servers"] = servers_json();
    return picture;
  }

 private:
  [[nodiscard]] Count first_device(Count domain) const {
    if (domain >= count_) return device_count(cluster_);
    return cluster_.torus ? domain * size_ : first_device_of(cluster_, domain);
  }

  /// Those with faults first, and then ones that are evenly spread.
  [[nodiscard]] std::set<Count> domains_shown() const {
    std::set<Count> shown;
    for (const Fault& fault : cluster_.faults) {
      if (!cluster_.torus && std::ssize(shown) < kMostDomains - 1) shown.insert(fault.node);
    }
    for (Count index = 0; index < kMostDomains && std::ssize(shown) < kMostDomains; ++index)
      shown.insert(index * (count_ - 1) / (kMostDomains - 1));
    return shown;
  }

  /// Those of some devices. Links that were folded away are like the last ones before them.
  [[nodiscard]] Links links_at(LinkKind kind, Count begin, Count end) const {
    std::map<Count, Links> by_place;
    for (const StepTrace::LinkLoad& its : trace_.links) {
      if (its.link.kind == kind && its.link.first_device < end)
        by_place[std::min(its.link.first_device + its.link.devices - 1, begin) / (end - begin)]
            .push_back(&its);
    }
    return by_place.empty() ? Links{} : by_place.rbegin()->second;
  }

  /// The highest of their loads at each time, to a percent.
  [[nodiscard]] Json changes_json(const Links& links) const {
    std::vector<std::tuple<Seconds, std::size_t, double>> events;
    for (std::size_t index = 0; index < links.size(); ++index) {
      for (const auto& [time, load] : links[index]->changes) events.emplace_back(time, index, load);
    }
    if (events.empty()) {
      for (const auto& [time, load] : trace_.loads[links.front()->link.kind])
        events.emplace_back(time, 0, load);
    }
    std::ranges::stable_sort(events, {},
                             [](const auto& event) { return std::get<Seconds>(event); });
    std::vector<double> loads(links.size());
    Json changes = Json::array();
    double last = 0;
    for (const auto& [time, index, load] : events) {
      loads[index] = std::ceil(load * 100 - 1e-6) / 100;
      const double highest = std::ranges::max(loads);
      if (highest != last) changes.push_back({unit_.of(time), highest});
      last = highest;
    }
    return changes;
  }

  [[nodiscard]] Json link_json(const Links& links) const {
    const auto busiest = std::ranges::max_element(links, {}, &StepTrace::LinkLoad::mean);
    if (busiest == links.end() || (*busiest)->mean == 0)
      return {{"name", "unused"}, {"mean", 0}, {"changes", Json::array()}};
    const Link& link = (*busiest)->link;
    return {{"name", name_of(link.kind)},
            {"capacity", rate_text(link.capacity)},
            {"mean", (*busiest)->mean},
            {"changes", changes_json(links)}};
  }

  /// The busiest server, the least busy, and some between.
  [[nodiscard]] Json servers_json() const {
    std::map<Count, Links> by_server;
    for (const auto* its : links_at(LinkKind::server_nic, 0, device_count(cluster_)))
      by_server[its->link.index / 2].push_back(its);
    std::vector<Links> servers;
    servers.reserve(by_server.size() + 1);
    for (const auto& each : by_server) servers.push_back(each.second);
    std::ranges::stable_sort(servers, std::greater<>(),
                             [](const Links& its) { return its.front()->mean; });
    if (servers.empty()) servers.emplace_back();
    const Count drawn = std::min(cluster_.servers->nodes, kMostDomains);
    Json links;
    for (Count index = 0; index < drawn; ++index)
      links.push_back(link_json(
          servers[ceil_div(index * (std::ssize(servers) - 1), std::max<Count>(drawn - 1, 1))]));
    return {{"links", links},
            {"name", plural(cluster_.servers->nodes,
                            result_.job.strategy.sync == Sync::parameter_server ? "parameter server"
                                                                                : "reducer")}};
  }

  [[nodiscard]] Json domain_json(Count domain) const {
    const Count begin = first_device(domain);
    const Count end = first_device(domain + 1);
    const Pool& pool = cluster_.pools[cluster_.torus ? 0 : slot_of(cluster_, begin).pool];
    Json devices;
    for (Count device = begin; device < std::min(end, begin + kMostDevicesDrawn); ++device) {
      const double speed = compute_factor(cluster_, device);
      devices.push_back(
          {{"name", fmt::format("device {}: {}{}", device, accelerator_of(pool).name,
                                speed < 1 ? " at " + percent_text(speed) + " of its speed" : "")},
           {"slow", speed < 1}});
      if (const auto row = rows_.find(placement_.stage_of(device)); row != rows_.end())
        devices.back()["row"] = row->second;
    }
    return {{"name", cluster_.torus ? fmt::format("slice {}: {}", domain,
                                                  fmt::join(cluster_.torus->shape, "x"))
                                    : fmt::format("node {}", domain)},
            {"switch", cluster_.torus ? Json() : Json(name_of(pool.machine.interconnect.kind))},
            {"nic", link_json(links_at(LinkKind::nic, begin, end))},
            {"inside", link_json(links_at(cluster_.torus ? LinkKind::torus : LinkKind::interconnect,
                                          begin, end))},
            {"devices", devices}};
  }

  /// Who sends gradients to whom, and when.
  [[nodiscard]] Json traffic_json() const {
    const auto found =
        std::ranges::find(result_.transfers, TimeCategory::data_comm,
                          [](const TransferSummary& its) { return category_of(its.group_kind); });
    if (found == result_.transfers.end()) return {};
    Json spans = Json::array();
    for (const StepTrace::Stream& stream : trace_.devices.front().streams) {
      for (const StepTrace::Span& span : stream.spans) {
        if (span.category == TimeCategory::data_comm)
          spans.push_back({unit_.of(span.start), unit_.of(span.end)});
      }
    }
    const Sync sync = result_.job.strategy.sync;
    const bool crosses_nodes =
        count_ > 1 && placement_.stage_of(first_device(1)) == placement_.stage_of(0);
    const bool has_two_levels = found->algorithm == Algorithm::two_level;
    const bool is_ring = has_two_levels || found->algorithm == Algorithm::ring;
    return {{"pattern", sync != Sync::all_reduce ? "servers"
                        : !is_ring               ? "other"
                        : crosses_nodes          ? "ring"
                                                 : "ring_in_node"},
            {"text",
             sync == Sync::reduction_server   ? "Each worker sends an equal slice of its gradients "
                                                "to every reducer, and gets the sums back."
             : sync == Sync::parameter_server ? "Each worker sends whole tensors to the servers "
                                                "that hold them, and gets new weights back."
             : has_two_levels
                 ? "Each node sums its own gradients, and the nodes then pass slices around a ring."
             : is_ring ? "Each worker passes a slice to the next, around a ring."
                       : fmt::format("The replicas exchange data by the {} algorithm.",
                                     name_of(found->algorithm))},
            {"spans", spans}};
  }

  const Result& result_;
  const Cluster& cluster_;
  const StepTrace& trace_;
  const TimeUnit& unit_;
  const std::map<Count, std::size_t>& rows_;
  Placement placement_;
  /// The chips of a slice, and the number of slices or nodes.
  Count size_;
  Count count_;
};

}  // namespace

Json cluster_picture(const Result& result, const TimeUnit& unit,
                     const std::map<Count, std::size_t>& rows) {
  const Cluster& cluster = *result.job.cluster;
  return device_count(cluster) == 1 && !cluster.servers ? Json()
                                                        : ClusterPicture(result, unit, rows).json();
}

}  // namespace rehearse
