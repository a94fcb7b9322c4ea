#include "models/collective/lone_collective.hpp"

#include <numeric>

#include "sim/engine.hpp"

namespace rehearse {

CollectiveResult simulate_collective(const Network& network, const Transfer& transfer,
                                     Algorithm pinned, const Coefficients& coefficients,
                                     bool fold) {
  const Count devices = network.devices();
  Period period{fold ? 1 : devices, devices};
  while (period.shift < devices &&
         (devices % period.shift != 0 || !network.repeats(period.shift, devices))) {
    ++period.shift;
  }
  Group everyone{std::vector<Count>(period.shift), period.copies(), period.shift};
  std::iota(everyone.members.begin(), everyone.members.end(), 0);
  const FoldedCluster folded(
      network, period, {ProcessGroups{{pattern_of(transfer.operation)}, {everyone}}},
      [](Count /*device*/) { return sim::Colour{0}; }, {pinned, {}}, coefficients, fold);

  const FoldedCluster::Choice choice = folded.choose(0, transfer);
  sim::TaskGraph graph = folded.empty_graph();
  graph.add_task(choice.task);
  const Seconds time = sim::to_seconds(sim::run(graph).end);
  const bool whole =
      transfer.operation == Operation::broadcast || transfer.operation == Operation::send_recv;
  const double bus_factor = whole ? 1 : passes_of(transfer.operation) * (devices - 1.0) / devices;
  CollectiveResult result{time, choice.algorithm, per(transfer.bytes * bus_factor, time)};
  if (choice.task.demand != sim::kNone) {
    const auto [link, weight] = folded.busiest_link(choice.task.demand);
    result.link = link;
    result.link_bytes = transfer.bytes * passes_of(transfer.operation) * weight;
  }
  return result;
}

}  // namespace rehearse
