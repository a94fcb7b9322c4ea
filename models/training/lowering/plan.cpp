#include "models/training/lowering/plan.hpp"

#include <map>

namespace rehearse {
namespace {

/// Beyond this many, finer segments change nothing but the time that a simulation takes.
constexpr Count kMostSegments = 256;

}  // namespace

std::vector<BlockRange> Plan::cut(BlockRange blocks, Phase phase, bool by_bucket) const {
  const bool by_block = job.strategy.offload[Offload::activations];
  if (blocks.size() == 0 || (!by_bucket && !by_block)) return {blocks};
  const Count step = ceil_div(blocks.size(), kMostSegments);
  const Bytes width = width_of(job.strategy.gradient_precision);
  const bool forward = phase == Phase::forward;
  std::vector<BlockRange> ranges;
  ranges.reserve(std::min(blocks.size(), kMostSegments));
  const auto next = [&](Count size) {
    return forward ? BlockRange{blocks.begin, blocks.begin + size}
                   : BlockRange{blocks.end - size, blocks.end};
  };
  const auto fills_bucket = [&](BlockRange range) {
    const Footprint held = costs.footprint(range);
    Bytes state;
    for (const ParameterGroup group : all_of<ParameterGroup>()) {
      state += held.trainable[group] * width;
      if (data_parallel.fetches_every_pass()) state += held.frozen_bytes[group];
    }
    return state >= data_parallel.bucket();
  };
  while (blocks.size() > 0) {
    Count size = ranges.empty() ? 0 : ranges.back().size();
    // Like blocks are cut alike.
    if (size == 0 || size > blocks.size() || !costs.alike(ranges.back(), next(size))) {
      size = std::min(step, blocks.size());
      while (!by_block && size < blocks.size() && !fills_bucket(next(size)))
        size = std::min(size + step, blocks.size());
    }
    const BlockRange range = ranges.emplace_back(next(size));
    blocks = forward ? BlockRange{range.end, blocks.end} : BlockRange{blocks.begin, range.begin};
  }
  return ranges;
}

Bytes Plan::offloaded_activations(const Chunk& part) const {
  if (!job.strategy.offload[Offload::activations]) return {};
  const Footprint all = costs.footprint(part.blocks);
  if (job.strategy.recompute == Recompute::selective) return all.saved_selective;
  const Footprint recomputed = costs.footprint(part.blocks.within(part.recomputed));
  return all.saved_activations - recomputed.saved_activations + recomputed.saved_input;
}

std::optional<CommOp> Plan::sent_by(Phase phase, Count position) const {
  const bool forward = phase == Phase::forward;
  const Count before = forward ? position : position - 1;
  if (phase == Phase::weight_gradient || before < 0 || before + 1 >= std::ssize(chunks))
    return std::nullopt;
  const Count from = chunks[before].stage;
  const Count to = chunks[before + 1].stage;
  if (from == to) return std::nullopt;
  // Gradients go back the way that the activations came.
  const bool onward = (to == (from + 1) % shape.stages) == forward;
  return CommOp{
      onward ? ProcessGroupKind::next_stage : ProcessGroupKind::previous_stage,
      {Operation::send, data_parallel.boundary_bytes(costs.block(chunks[before].blocks.end - 1))}};
}

Closing Plan::closing(const RankClass& rank) const {
  const Footprint held = held_by(costs, chunks, shape, rank.stage);
  Closing closing{{},
                  {},
                  data_parallel.optimizer_time(held, job.cluster->pools[rank.pool].machine,
                                               devices[rank.pool]) /
                      rank.speed,
                  constants.per_step + allocator_stall,
                  {}};
  if (effective_sync(job) == Sync::all_reduce && replica_count(job.strategy) > 1)
    closing.host += constants.per_negotiated_tensor * held.tensors;
  data_parallel.add_late_reduction(held, closing.reductions);
  if (costs.tied() > 0 && (rank.stage == 0 || rank.stage == shape.stages - 1)) {
    closing.tied = {
        ProcessGroupKind::tied_embedding,
        {Operation::all_reduce, costs.tied() * width_of(job.strategy.gradient_precision)}};
  }
  data_parallel.add_update(held, closing.updates);
  return closing;
}

Layout layout_of(const ProcessGrid& grid, const SoftwareStack& stack, const Network& network,
                 const std::vector<double>& server_shares, const Coefficients& coefficients,
                 bool fold, bool keeps_places) {
  const Cluster& cluster = network.cluster();
  const Placement placement(grid, cluster);
  const double pace = pace_of(stack, cluster, coefficients);
  const Period period = fold ? placement.period(network) : placement.no_period();
  if (period.listed(network.devices()) > kMostListedDevices)
    throw sim::LimitExceeded("the plan has over 262,144 devices that no symmetry stands for");
  const auto class_at = [&](std::size_t index, Count device) {
    return RankClass{index, device, placement.stage_of(device), slot_of(cluster, device).pool,
                     pace * compute_factor(cluster, device)};
  };
  const auto program_of = [&](Count device) {
    const RankClass rank = class_at(0, device);
    return sim::blend_number(sim::blend(rank.stage, rank.pool), rank.speed);
  };

  const bool flat =
      grid.collective == Algorithm::automatic && stack.framework->flat_rings && !cluster.torus;
  const Algorithm algorithm = flat ? Algorithm::ring : grid.collective;
  const BytesPerSecond call_rate =
      kGigabytePerSecond * coefficients("server.call_rate", stack.framework->fitted_as);
  Layout layout{
      FoldedCluster(network, period, placement.process_groups(period), program_of,
                    {algorithm, server_shares, call_rate, !cluster.torus, fold, keeps_places},
                    coefficients, fold),
      {}};
  for (const Count device : layout.cluster.devices()) {
    layout.ranks.push_back(class_at(layout.ranks.size(), device));
  }
  // Running ahead of a straggler gains nothing, and would only put the traffic out of step.
  std::map<std::pair<Count, std::size_t>, double> slowest;
  for (const RankClass& rank : layout.ranks) {
    double& speed = slowest.try_emplace({rank.stage, rank.pool}, rank.speed).first->second;
    speed = std::min(speed, rank.speed);
  }
  for (RankClass& rank : layout.ranks) rank.pace = slowest[{rank.stage, rank.pool}];
  return layout;
}

}  // namespace rehearse
