#include "models/training/stage_balance.hpp"

#include <algorithm>

#include "models/training/job/placement.hpp"

namespace rehearse {
namespace {

/// The time of each stage's slowest device over that of a healthy one of the first pool.
std::vector<double> slowness_of_stages(const Job& job, const LayerCosts& costs) {
  const Cluster& cluster = *job.cluster;
  const bool alike = cluster.pools.size() == 1 && cluster.faults.empty();
  std::vector<double> slowness(job.strategy.pipeline, alike ? 1 : 0);
  if (alike) return slowness;
  const auto slow_down = [&](Count stage, std::size_t pool, double factor) {
    const double own =
        costs.total(Phase::forward, pool).compute / costs.total(Phase::forward, 0).compute;
    slowness[stage] = std::max(slowness[stage], own / factor);
  };
  if (cluster.faults.empty()) {
    for (const auto& [stage, pool] : stages_on_pools(job)) slow_down(stage, pool, 1);
    return slowness;
  }
  const Placement placement(job);
  for (Count device = 0, end = device_count(cluster); device < end; ++device)
    slow_down(placement.stage_of(device), slot_of(cluster, device).pool,
              compute_factor(cluster, device));
  return slowness;
}

}  // namespace

std::vector<Count> balanced_split(const Job& job, const LayerCosts& costs) {
  const Count stages = job.strategy.pipeline;
  const std::vector<double> slowness = slowness_of_stages(job, costs);
  const Count layers = costs.block_count() - 2;
  // Of the layers up to each.
  std::vector<Seconds> sums(layers + 1);
  for (Count layer = 1; layer <= layers; ++layer)
    sums[layer] = sums[layer - 1] + costs.compute_time(layer);
  const Seconds first = costs.compute_time(0);
  const Seconds last = costs.compute_time(layers + 1);
  // Fills the stages from the last, so that what is left over lightens the first, which holds the
  // most activations. Returns false where the limit is too tight.
  std::vector<Count> split(stages);
  const auto fill = [&](Seconds limit) {
    Count next = layers;
    for (Count stage = stages - 1; stage >= 0; --stage) {
      const Seconds room = limit / slowness[stage] - (stage == stages - 1 ? last : Seconds{}) -
                           (stage == 0 ? first : Seconds{});
      const auto end = sums.begin() + next;
      split[stage] = end - std::lower_bound(sums.begin() + std::clamp<Count>(stage - 1, 0, next),
                                            end, sums[next] - room);
      next -= split[stage];
    }
    return next == 0;
  };
  Seconds too_tight = last * slowness.back();
  Seconds enough = 1.001 * std::ranges::max(slowness) * (first + sums.back() + last);
  for (int halving = 0; halving < 20; ++halving) {
    const Seconds limit = (too_tight + enough) / 2;
    (fill(limit) ? enough : too_tight) = limit;
  }
  return fill(enough) ? split : std::vector<Count>{};
}

}  // namespace rehearse
