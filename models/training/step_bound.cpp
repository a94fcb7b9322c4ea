#include "models/training/step_bound.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

namespace rehearse {
namespace {

constexpr Seconds kNever{std::numeric_limits<double>::infinity()};

/// The least that each part of a step takes on one actor.
struct StageFloor {
  /// One micro-batch through the first chunk, and through all of them.
  Seconds first_forward;
  Seconds first_backward;
  Seconds all_passes;
  Seconds forwards;
  Seconds send;
  /// What the first pass waits for, and what is left after the last.
  Seconds opening;
  Seconds closing;
};

using LeastTime = std::function<Seconds(const Actor&, const Errand&)>;

/// The device's time for a pass with the traffic that it waits for, and the host's to launch it.
struct PassFloor {
  Seconds device;
  Seconds host;

  void add(const PassCost& cost, const Strategy& strategy, const DeviceModel& model,
           const StepConstants& constants, const Actor& actor, const LeastTime& least) {
    device += cost.compute / actor.speed;
    host += model.launch() * cost.launches;
    for (const Exchange exchange : all_of<Exchange>()) {
      const Volume& volume = cost.traffic[exchange];
      if (volume.calls == 0) continue;
      host += constants.per_collective * volume.calls;
      const Errand errand = errand_of(exchange, volume);
      const Seconds time = least(actor, errand);
      Seconds hidden;
      if (exchange == Exchange::context_ring) {
        hidden = std::min(time, cost.attention / actor.speed);
      } else if (errand.role == Role::tensor && strategy.overlap_tensor) {
        hidden = std::min(time * constants.hidden_tensor_share, cost.linear / actor.speed);
      }
      device += time - hidden;
    }
  }

  [[nodiscard]] Seconds time() const { return std::max(device, host); }
};

class FloorFinder {
 public:
  FloorFinder(const Plan& plan, const LeastTime& least, const Actor& actor)
      : plan_(plan), least_(least), actor_(actor) {}

  StageFloor find() {
    const PipelineShape& shape = plan_.shape;
    StageFloor floor;
    Seconds gradient_pass;
    for (Count index = shape.chunks - 1; index >= 0; --index) {
      const Chunk& chunk = plan_.chunks[index * shape.stages + actor_.stage];
      floor.first_forward = pass(chunk, Phase::forward);
      gradient_pass = floor.first_backward = pass(chunk, Phase::backward);
      floor.forwards += floor.first_forward;
      floor.all_passes += floor.first_forward + floor.first_backward;
      if (shape.defers_weight_gradients()) {
        floor.all_passes += gradient_pass = pass(chunk, Phase::weight_gradient);
      }
    }
    const Footprint held = plan_.held_by(actor_.stage);
    floor.closing = plan_.constants.per_step +
                    plan_.duties.optimizer_time(held, plan_.job.cluster->pools[actor_.pool].machine,
                                                plan_.devices[actor_.pool]) /
                        actor_.speed;
    add_state_traffic(held, gradient_pass, floor);
    return floor;
  }

 private:
  /// The errands gathered so far. Those of one communicator and direction run one at a time.
  Seconds take_errands(bool in_series) {
    Table<Role, std::array<Seconds, 2>> lanes;
    Seconds sum;
    Seconds longest;
    for (Errand& errand : errands_) {
      errand.transfer.calls = 1;
      const Seconds time = least_(actor_, errand);
      sum += time;
      longest = std::max(longest, lanes[errand.role][lane_of(errand.transfer.operation)] += time);
    }
    errands_.clear();
    return in_series ? sum : longest;
  }

  Seconds pass(const Chunk& chunk, Phase phase) {
    const ChunkPass cost = pass_over(plan_.job, plan_.costs, chunk, phase, actor_.pool);
    PassFloor floor{plan_.shape.stages > 1 ? plan_.constants.per_pass : Seconds{}, {}};
    for (const PassCost* part : {&cost.repeated, &cost.own}) {
      floor.add(*part, plan_.job.strategy, plan_.devices[actor_.pool], plan_.constants, actor_,
                least_);
    }
    const Seconds time = floor.time();
    if (plan_.shape.stages > 1) return time;
    const Duties& duties = plan_.duties;
    const Footprint blocks = plan_.costs.footprint(chunk.blocks);
    if (duties.fetches_every_pass() && phase == Phase::forward) {
      duties.add_weight_fetch(blocks, errands_);
    }
    if (duties.reduces_every_pass() && phase == Phase::backward) {
      duties.add_reduction(blocks, false, errands_);
    }
    return std::max(time, take_errands(false));
  }

  void add_state_traffic(const Footprint& held, Seconds gradient_pass, StageFloor& floor) {
    const Duties& duties = plan_.duties;
    const Chunk& first = plan_.chunks[actor_.stage];
    const Footprint first_chunk = plan_.costs.footprint(first.blocks);
    if (actor_.stage + 1 < plan_.shape.stages) {
      floor.send = least_(
          actor_,
          {Role::next_stage,
           {Operation::send, duties.boundary_bytes(plan_.costs.block(first.blocks.end - 1))}});
    }
    if (duties.fetches_first_pass() && actor_.stage == 0) {
      duties.add_weight_fetch(first_chunk, errands_);
      floor.opening = std::max(Seconds{}, take_errands(false) - floor.first_forward);
    }
    if (!duties.reduces_in_last_pass()) {
      duties.add_reduction(held, true, errands_);
      floor.closing += take_errands(true);
    } else if (!duties.reduces_every_pass() && first.blocks.size() > 0) {
      duties.add_reduction(first_chunk, true, errands_);
      const Seconds beyond_pass = take_errands(false) - gradient_pass;
      duties.add_reduction(plan_.costs.footprint({first.blocks.begin, first.blocks.begin + 1}),
                           true, errands_);
      floor.closing += std::max(beyond_pass, take_errands(true));
    }
    duties.add_update(held, errands_);
    floor.closing += take_errands(true);
  }

  const Plan& plan_;
  const LeastTime& least_;
  const Actor& actor_;
  Errands errands_;
};

/// The margin covers rounding, and the tolerance of a skipped cycle.
constexpr double kMargin = 1 - 1e-6;

double top_speed(const Cluster& cluster) {
  double speed = 1;
  for (const Fault& fault : cluster.faults) speed *= std::max(1.0, fault.compute_factor);
  return speed;
}

/// With `all_exist`, every actor has to finish; without it, one of those of each stage.
Seconds bound_over(const Plan& plan, const std::vector<Actor>& actors, bool all_exist,
                   const LeastTime& least) {
  const PipelineShape& shape = plan.shape;
  std::vector<StageFloor> floors;
  floors.reserve(actors.size());
  for (const Actor& actor : actors) floors.push_back(FloorFinder(plan, least, actor).find());

  // The way in to a stage and the way out again, along the fastest actors of the stages before it.
  std::vector<Seconds> way_in(shape.stages + 1, kNever);
  std::vector<Seconds> way_out(shape.stages + 1, kNever);
  for (std::size_t i = 0; i < actors.size(); ++i) {
    const StageFloor& floor = floors[i];
    const Count next = actors[i].stage + 1;
    way_in[next] = std::min(way_in[next], floor.opening + floor.first_forward + floor.send);
    // The first stage still has to close the step after the last gradient has come back.
    const bool closes = next == 1 && !shape.defers_weight_gradients();
    way_out[next] =
        std::min(way_out[next], floor.first_backward + (closes ? floor.closing : Seconds{}));
  }
  way_in[0] = way_out[0] = {};
  std::partial_sum(way_in.begin(), way_in.end(), way_in.begin());
  std::partial_sum(way_out.begin(), way_out.end(), way_out.begin());

  std::vector<Seconds> by_stage(shape.stages, all_exist ? Seconds{} : kNever);
  for (std::size_t i = 0; i < actors.size(); ++i) {
    const StageFloor& floor = floors[i];
    const Count stage = actors[i].stage;
    Seconds busy = floor.opening + floor.all_passes * shape.micro_batches;
    if (shape.chunks == 1) {
      // The first backward pass waits for its micro-batch to go to the end and come back.
      const Seconds round_trip =
          way_in.back() - way_in[stage] + way_out.back() - way_out[stage + 1];
      const Seconds filled =
          floor.opening + floor.forwards * forwards_before_backward(shape, stage);
      busy += std::max(Seconds{}, round_trip - filled);
    }
    const Seconds tail =
        shape.defers_weight_gradients() ? floor.closing : std::max(floor.closing, way_out[stage]);
    const Seconds time = way_in[stage] + busy + tail;
    by_stage[stage] = all_exist ? std::max(by_stage[stage], time) : std::min(by_stage[stage], time);
  }
  return std::ranges::max(by_stage) * kMargin;
}

}  // namespace

Seconds family_bound(const Job& job, const LayerCosts& costs,
                     const std::vector<DeviceModel>& devices, const StepConstants& constants,
                     const Outlets& outlets) {
  const LeastTime least = [&](const Actor& /*actor*/, const Errand& errand) {
    return outlets.least_time(job.strategy, errand);
  };
  const auto stages = static_cast<double>(job.strategy.pipeline);
  const auto micro_batches = static_cast<double>(micro_batch_count(job));
  Seconds best = kNever;
  for (std::size_t pool = 0; pool < devices.size(); ++pool) {
    const Actor actor{0, 0, 0, pool, top_speed(*job.cluster)};
    Table<Phase, PassFloor> floors;
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient}) {
      floors[phase].add(costs.total(phase, pool), job.strategy, devices[pool], constants, actor,
                        least);
    }
    const PassFloor& backward = floors[Phase::backward];
    const PassFloor& weights = floors[Phase::weight_gradient];
    const Seconds pauses = stages > 1 ? 2 * stages * constants.per_pass : Seconds{};
    const Seconds forward = floors[Phase::forward].time();
    const Seconds all = std::max(
        floors[Phase::forward].device + backward.device + weights.device + pauses,
        forward + PassFloor{backward.device + weights.device, backward.host + weights.host}.time());
    // Some stage has at least the mean work, and one micro-batch has to go all the way and back.
    best = std::min(best, std::max(all * micro_batches / stages, forward + backward.time()));
  }
  // With unlike pools, each stage may be on the one that suits it.
  return devices.size() > 1 && stages > 1 ? Seconds{} : (best + constants.per_step) * kMargin;
}

Seconds step_bound(const Plan& plan, const Outlets& outlets) {
  std::vector<Actor> possible;
  for (Count stage = 0; stage < plan.shape.stages; ++stage) {
    for (std::size_t pool = 0; pool < plan.devices.size(); ++pool) {
      possible.push_back({0, 0, stage, pool, top_speed(*plan.job.cluster)});
    }
  }
  return bound_over(plan, possible, false, [&](const Actor& /*actor*/, const Errand& errand) {
    return outlets.least_time(plan.job.strategy, errand);
  });
}

Seconds step_bound(const Plan& plan, const Layout& layout) {
  return bound_over(plan, layout.actors, true, [&](const Actor& actor, const Errand& errand) {
    const auto group = layout.cluster.group_of(actor.index, static_cast<std::size_t>(errand.role));
    return layout.cluster.least_time(group, errand.transfer);
  });
}

}  // namespace rehearse
