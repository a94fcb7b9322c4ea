#include "models/training/bound/step_bound.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "models/schedule/in_flight.hpp"
#include "models/training/bound/stage_bound.hpp"
#include "models/training/job/placement.hpp"

namespace rehearse {
namespace {

constexpr Seconds kNever{std::numeric_limits<double>::infinity()};

/// The margin covers rounding, and the tolerance of a skipped cycle.
constexpr double kMargin = 1 - 1e-6;

double top_speed(const Cluster& cluster, const StepConstants& constants) {
  double speed = constants.pace;
  for (const Fault& fault : cluster.faults) speed *= std::max(1.0, fault.compute_factor);
  return speed;
}

Seconds path_through(const Plan& plan, const std::vector<RankClass>& ranks,
                     const std::vector<StageBound>& bounds) {
  const PipelineShape& shape = plan.shape;
  std::vector<ChunkTimes> chunks(plan.chunks.size());
  std::vector<Seconds> closings(shape.stages, kNever);
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const Count stage = ranks[i].stage;
    for (Count index = 0; index < shape.chunks; ++index) {
      ChunkTimes& times = chunks[shape.position(stage, index)];
      if (closings[stage] == kNever) times = bounds[i].chunks[index];
      times.lower_to(bounds[i].chunks[index]);
    }
    closings[stage] = std::min(closings[stage], bounds[i].update);
  }
  return longest_path(shape, chunks, closings, *plan.job.cluster);
}

/// With `all_exist`, every rank class has to finish; without it, one of those of each stage.
/// `site_traffic` has to follow the start of the last micro-batch's backward pass.
Seconds bound_over(const Plan& plan, const std::vector<RankClass>& ranks, bool all_exist,
                   bool follows_schedule, const LeastTime& least, Seconds site_traffic = {}) {
  const PipelineShape& shape = plan.shape;
  follows_schedule = follows_schedule && shape.stages > 1 && plan.job.strategy.batch_shares.empty();

  const std::vector<StageBound> bounds =
      stage_bounds(plan, ranks, !all_exist && plan.devices.size() == 1, least, follows_schedule);

  // The way in to a stage and out again, along the fastest rank classes of the stages before it.
  std::vector<Seconds> way_in(shape.stages + 1, kNever);
  std::vector<Seconds> way_out(shape.stages + 1, kNever);
  std::vector<Seconds> sends_back(shape.stages, kNever);
  std::vector<Seconds> transits(shape.stages, kNever);
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const StageBound& bound = bounds[i];
    const Count next = ranks[i].stage + 1;
    way_in[next] = std::min(way_in[next], bound.opening + bound.first_forward + bound.send);
    // The first stage still has to close the step after the last gradient has come back.
    const Seconds closing = next == 1 ? bound.closing : Seconds{};
    way_out[next] = std::min(way_out[next], bound.first_backward + closing);
    sends_back[next - 1] = std::min(sends_back[next - 1], bound.send_back);
    transits[next - 1] = std::min(transits[next - 1], bound.opening + bound.transit + closing);
  }
  for (Count stage = 1; stage < shape.stages; ++stage) way_out[stage] += sends_back[stage];
  way_in[0] = way_out[0] = {};
  std::partial_sum(way_in.begin(), way_in.end(), way_in.begin());
  std::partial_sum(way_out.begin(), way_out.end(), way_out.begin());

  const auto in_flight = shape.chunks == 1 ? std::make_unique<InFlight>(shape) : nullptr;
  const auto most_deferred = shape.schedule->most_deferred;
  const Count deferred = most_deferred != nullptr ? most_deferred(shape) : shape.micro_batches;
  // Without a pipeline, every pool has the one stage.
  all_exist = all_exist || shape.stages == 1;
  std::vector<Seconds> by_stage(shape.stages, all_exist ? Seconds{} : kNever);
  Seconds last_backward;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const StageBound& bound = bounds[i];
    const Count stage = ranks[i].stage;
    const Count micro_batches = micro_batch_count(plan.job, ranks[i].pool);
    Seconds busy = bound.opening + bound.all_passes * micro_batches;
    Seconds idle = bound.offload * (micro_batches - 1);
    if (in_flight) {
      // The first backward pass waits for its micro-batch to go to the end and come back.
      const Seconds round_trip =
          way_in.back() - way_in[stage] + way_out.back() - way_out[stage + 1];
      const Seconds filled = bound.opening + bound.forwards * in_flight->warm_up(stage);
      idle = std::max(idle, round_trip - filled);
    }
    busy += idle;
    if (site_traffic > Seconds{}) {
      const Count done = std::max<Count>(
          0, micro_batches - (in_flight ? in_flight->warm_up(stage) : 2 * shape.stages));
      const Seconds backward = bound.all_passes - bound.forwards - bound.put_off;
      const Seconds last_forward = way_in[stage] + bound.forwards * micro_batches + backward * done;
      last_backward = std::max(last_backward, last_forward);
    }
    // The gradient of the last micro-batch leaves before those of the weights that were put off.
    const Seconds put_off = bound.put_off * deferred;
    const Seconds time =
        way_in[stage] + busy + std::max(bound.closing + bound.backlog, way_out[stage] - put_off);
    by_stage[stage] = all_exist ? std::max(by_stage[stage], time) : std::min(by_stage[stage], time);
  }
  const Seconds chain = std::accumulate(transits.begin(), transits.end(), Seconds{});
  const Seconds path = follows_schedule ? path_through(plan, ranks, bounds) : Seconds{};
  return std::max({std::ranges::max(by_stage), chain, path, last_backward + site_traffic}) *
         kMargin;
}

Seconds gradients_between_sites(const Plan& plan, const CommLowerBound& comm_bound,
                                BoundScope scope) {
  std::vector<Footprint> held(plan.shape.stages);
  for (Count stage = 0; stage < plan.shape.stages; ++stage)
    held[stage] = held_by(plan.costs, plan.chunks, plan.shape, stage);
  if (scope.any_sharding) return comm_bound.gradients_between_sites(plan.job, held);
  const GridBound links(comm_bound, plan.job);
  Seconds time;
  for (const Footprint& stage : held) {
    CommOps ops;
    plan.data_parallel.add_reduction(stage, true, ops);
    Seconds own;
    for (const CommOp& op : ops) own += links.between_sites(op);
    time = plan.job.strategy.order == kDataOutermost ? time + own : std::max(time, own);
  }
  return time;
}

/// With unlike pools, each stage may be on the one that suits it. All together do no more work than
/// this allows.
Seconds shared_over_pools(const Job& job, const LayerCosts& costs, double bubble) {
  double devices = 0;
  double fastest = 0;
  for (std::size_t pool = 0; pool < job.cluster->pools.size(); ++pool) {
    const Pool& its = job.cluster->pools[pool];
    devices += its.nodes * its.machine.devices * costs.top_speed(pool);
    fastest = std::max(fastest, costs.top_speed(pool));
  }
  Seconds pass;
  for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient})
    pass += costs.total(phase, 0).compute;
  const Strategy& s = job.strategy;
  const Seconds work = pass * update_batch(*job.workload) / s.micro_batch * s.tensor * s.context;
  return work * std::max(1 / devices, bubble / fastest / device_count(*job.cluster));
}

}  // namespace

double least_bubble(Count stages, Count micro_batches) {
  const auto count = static_cast<double>(micro_batches);
  return std::max(1.0, stages / (count * (1 - std::pow(1 - 1 / count, stages))));
}

Seconds work_bound(const Job& job, const LayerCosts& costs, double share,
                   ProcessGroupKind last_group, const DeviceModel& device,
                   const StepConstants& constants, const CommLowerBound& comm_bound) {
  GridBound links(comm_bound, job);
  const LeastTime least = [&](const RankClass& /*rank*/, const CommOp& op, bool /*alike*/) {
    return op.group_kind <= last_group ? links.least_time(op, false) : Seconds{};
  };
  PassCost gradients;
  PassCost forward;
  forward.add(costs.total(Phase::forward, 0), share);
  gradients.add(costs.total(Phase::backward, 0), share);
  gradients.add(costs.total(Phase::weight_gradient, 0), share);
  PassBound bound;
  for (const PassCost* cost : {&forward, &gradients})
    bound.add(*cost, job, device, constants, {0, 0, 0, 0, constants.pace}, least);
  return (bound.device + constants.per_step) * kMargin;
}

Seconds parallelism_bound(const Job& job, const LayerCosts& costs,
                          const std::vector<DeviceModel>& devices, const StepConstants& constants,
                          const CommLowerBound& comm_bound, double bubble) {
  if (devices.size() > 1 && job.strategy.pipeline > 1)
    return (shared_over_pools(job, costs, bubble) / top_speed(*job.cluster, constants) +
            constants.per_step) *
           kMargin;
  GridBound links(comm_bound, job);
  const LeastTime least = [&](const RankClass& /*rank*/, const CommOp& op, bool alike) {
    return links.least_time(op, alike);
  };
  const auto stages = static_cast<double>(job.strategy.pipeline);
  Seconds slowest;
  for (std::size_t pool = 0; pool < devices.size(); ++pool) {
    const auto micro_batches = static_cast<double>(micro_batch_count(job, pool));
    const RankClass rank{0, 0, 0, pool, top_speed(*job.cluster, constants)};
    Table<Phase, PassBound> bounds;
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient}) {
      PassCost cost = costs.total(phase, pool);
      // Unless they are put off, the weight gradients can hide tensor traffic too.
      if (phase == Phase::backward) cost.linear += costs.total(Phase::weight_gradient, pool).linear;
      bounds[phase].add(cost, job, devices[pool], constants, rank, least);
    }
    const PassBound& backward = bounds[Phase::backward];
    const PassBound& weights = bounds[Phase::weight_gradient];
    const Seconds pauses = stages > 1 ? 2 * stages * constants.per_pass : Seconds{};
    PassBound gradients{backward.device + weights.device, backward.host + weights.host};
    gradients.join(constants.host_sharpness);
    bounds[Phase::forward].join(constants.host_sharpness);
    const Seconds forward = bounds[Phase::forward].time();
    const Seconds all = std::max(bounds[Phase::forward].device + gradients.device + pauses,
                                 forward + gradients.time());
    // Some stage has at least the mean work, and one micro-batch has to go all the way and back.
    slowest = std::max({slowest, all * micro_batches / stages * bubble, forward + backward.time()});
  }
  return (slowest + constants.per_step) * kMargin;
}

Seconds step_bound(const Plan& plan, const CommLowerBound& comm_bound, BoundScope scope) {
  GridBound links(comm_bound, plan.job);
  std::vector<RankClass> possible;
  const double speed = top_speed(*plan.job.cluster, plan.constants);
  for (const auto& [stage, pool] : stages_on_pools(plan.job))
    possible.push_back({0, 0, stage, pool, speed});
  const bool has_sites = plan.job.cluster->sites.has_value();
  const LeastTime least = [&](const RankClass& rank, const CommOp& op, bool alike) {
    if (has_sites && op.transfer.operation == Operation::send)
      return links.send_between_sites(op, rank.stage);
    const bool is_free =
        scope.any_sharding && category_of(op.group_kind) == TimeCategory::data_comm;
    return is_free ? Seconds{} : links.least_time(op, alike);
  };
  return bound_over(plan, possible, plan.devices.size() > 1, scope.follows_schedule, least,
                    has_sites ? gradients_between_sites(plan, comm_bound, scope) : Seconds{});
}

Seconds step_bound(const Plan& plan, const Layout& layout) {
  return bound_over(
      plan, layout.ranks, true, true, [&](const RankClass& rank, CommOp op, bool alike) {
        const auto group =
            layout.cluster.group_of(rank.index, static_cast<std::size_t>(op.group_kind));
        // Between sites, sends queue for their bytes alone.
        if (plan.job.cluster->sites && op.transfer.operation == Operation::send)
          op.transfer.calls = 0;
        return layout.cluster.least_time(group, op.transfer, alike);
      });
}

}  // namespace rehearse
