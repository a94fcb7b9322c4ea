#include "models/training/plan.hpp"

namespace rehearse {

Layout layout_of(const Job& job, const Network& network, const std::vector<double>& server_shares,
                 const Coefficients& coefficients, bool fold) {
  const Cluster& cluster = *job.cluster;
  const Placement placement(job);
  const Period period = fold ? placement.period(network) : placement.no_period();
  const auto actor_at = [&](std::size_t index, Count device) {
    return Actor{index, device, placement.stage_of(device), slot_of(cluster, device).pool,
                 compute_factor(cluster, device)};
  };
  const auto program_of = [&](Count device) {
    const Actor actor = actor_at(0, device);
    return sim::blend_number(sim::blend(actor.stage, actor.pool), actor.speed);
  };
  Layout layout{FoldedCluster(network, period, placement.channels(period), program_of,
                              {job.strategy.collective, server_shares}, coefficients, fold),
                {}};
  for (const Count device : layout.cluster.devices()) {
    layout.actors.push_back(actor_at(layout.actors.size(), device));
  }
  return layout;
}

}  // namespace rehearse
