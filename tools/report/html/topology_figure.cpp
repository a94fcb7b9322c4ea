#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/report/drawing/cluster_svg.hpp"
#include "tools/report/html/figures.hpp"

namespace rehearse {
namespace {

/// The stops of the slider that plays a step.
constexpr double kInstants = 500;

/// The highest of its links' loads at each time, to a percent.
Json changes_json(const DrawnLink& link, const StepTrace& trace, const TimeUnit& unit) {
  Json changes = Json::array();
  if (link.mean() == 0) return changes;
  std::vector<std::tuple<Seconds, std::size_t, double>> events;
  for (std::size_t index = 0; index < link.loads.size(); ++index) {
    for (const auto& [time, load] : link.loads[index]->changes)
      events.emplace_back(time, index, load);
  }
  if (events.empty()) {
    for (const auto& [time, load] : trace.loads[link.loads.front()->link.kind])
      events.emplace_back(time, 0, load);
  }
  std::ranges::stable_sort(events, {}, [](const auto& event) { return std::get<Seconds>(event); });
  std::vector<double> loads(link.loads.size());
  double last = 0;
  double last_instant = -1;
  for (const auto& [time, index, load] : events) {
    loads[index] = std::ceil(load * 100 - 1e-6) / 100;
    const double highest = std::ranges::max(loads);
    if (highest == last) continue;
    // Of the changes between two instants that can be shown, only the last is ever seen.
    const double instant = std::ceil(time / trace.length * kInstants);
    if (instant == last_instant) changes.erase(changes.size() - 1);
    changes.push_back({unit.of(time), highest});
    last = highest;
    last_instant = instant;
  }
  return changes;
}

/// Who sends gradients to whom, and when.
Json traffic_json(const Result& result, const TimeUnit& unit) {
  const auto found =
      std::ranges::find(result.transfers, TimeCategory::data_comm,
                        [](const TransferSummary& its) { return category_of(its.group_kind); });
  if (found == result.transfers.end()) return {};
  Json spans = Json::array();
  for (const StepTrace::Stream& stream : result.trace->devices.front().streams) {
    for (const StepTrace::Span& span : stream.spans) {
      const auto instant = [&](Seconds time) {
        return std::ceil(time / result.trace->length * kInstants);
      };
      if (span.category == TimeCategory::data_comm && instant(span.start) < instant(span.end))
        spans.push_back({unit.of(span.start), unit.of(span.end)});
    }
  }
  const Sync sync = result.job.strategy.sync;
  const bool is_ring =
      found->algorithm == Algorithm::two_level || found->algorithm == Algorithm::ring;
  return {{"has_flows", is_ring || uses_servers(sync)},
          {"text",
           sync == Sync::reduction_server ? "Each worker sends an equal slice of its gradients to "
                                            "every reducer, and gets the sums back."
           : sync == Sync::parameter_server ? "Each worker sends whole tensors to the servers that "
                                              "hold them, and gets new weights back."
           : found->algorithm == Algorithm::two_level
               ? "Each node sums its own gradients, and the nodes then pass slices around a ring."
           : is_ring ? "Each worker passes a slice to the next, around a ring."
                     : fmt::format("The replicas exchange data by the {} algorithm.",
                                   name_of(found->algorithm))},
          {"spans", spans}};
}

}  // namespace

Json cluster_picture(const Result& result, const TimeUnit& unit,
                     const std::map<Count, std::size_t>& rows) {
  const Cluster& cluster = *result.job.cluster;
  if (device_count(cluster) == 1 && !cluster.servers) return {};
  const ClusterSvg picture = cluster_svg(cluster, &result);
  Json links = Json::array();
  for (const DrawnLink& its : picture.links)
    links.push_back({{"mean", its.mean()}, {"changes", changes_json(its, *result.trace, unit)}});
  Json row_of_stage = Json::object();
  for (const auto& [stage, row] : rows) row_of_stage[std::to_string(stage)] = row;
  return {{"svg", picture.text},
          {"links", links},
          {"rows", row_of_stage},
          {"traffic", traffic_json(result, unit)}};
}

}  // namespace rehearse
