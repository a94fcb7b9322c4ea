#include "models/training/stage_balance.hpp"

#include <algorithm>
#include <numeric>

#include "models/training/job/placement.hpp"

namespace rehearse {
namespace {

/// The time of each stage's slowest device over that of a healthy one of the first pool.
std::vector<double> slowness_of_stages(const Job& job, const LayerCosts& costs) {
  const Cluster& cluster = *job.cluster;
  const bool alike = cluster.pools.size() == 1 && cluster.faults.empty();
  std::vector<double> slowness(job.strategy.pipeline, alike ? 1 : 0);
  if (alike) return slowness;
  const Placement placement(job);
  for (Count device = 0, end = device_count(cluster); device < end; ++device) {
    const double own = costs.total(Phase::forward, slot_of(cluster, device).pool).compute /
                       costs.total(Phase::forward, 0).compute;
    double& stage = slowness[placement.stage_of(device)];
    stage = std::max(stage, own / compute_factor(cluster, device));
  }
  return slowness;
}

}  // namespace

std::vector<Count> balanced_split(const Job& job, const LayerCosts& costs) {
  const Count stages = job.strategy.pipeline;
  const std::vector<double> slowness = slowness_of_stages(job, costs);
  const Count layers = costs.block_count() - 2;
  std::vector<Seconds> times;
  for (Count block = 0; block < costs.block_count(); ++block)
    times.push_back(costs.compute_time(block));
  // Fills the stages from the last, so that what is left over lightens the first, which holds the
  // most activations. Returns nothing where the limit is too tight.
  const auto fill = [&](Seconds limit) {
    std::vector<Count> split(stages);
    Count next = layers;
    for (Count stage = stages - 1; stage >= 0; --stage) {
      Seconds load = (stage == stages - 1 ? times.back() : Seconds{}) +
                     (stage == 0 ? times.front() : Seconds{});
      for (; next > std::max<Count>(stage - 1, 0) && load + times[next] <= limit / slowness[stage];
           --next) {
        load += times[next];
        ++split[stage];
      }
    }
    return next == 0 ? split : std::vector<Count>{};
  };
  Seconds too_tight = times.back() * slowness.back();
  Seconds enough =
      1.001 * std::ranges::max(slowness) * std::accumulate(times.begin(), times.end(), Seconds{});
  for (int halving = 0; halving < 20; ++halving) {
    const Seconds limit = (too_tight + enough) / 2;
    (fill(limit).empty() ? too_tight : enough) = limit;
  }
  return fill(enough);
}

}  // namespace rehearse
