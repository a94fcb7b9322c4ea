#include "models/training/bound/step_bound.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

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
  Seconds put_off;
  /// What the passes of a micro-batch wait for the host link, once they have sent their result on.
  Seconds offload;
  /// Of the first chunk, to the next stage and to the one before.
  Seconds send;
  Seconds send_back;
  /// One micro-batch through all chunks and back, with what it sends.
  Seconds transit;
  /// What the first pass waits for, and what is left after the last.
  Seconds opening;
  Seconds closing;
  /// What is added to that if the last passes follow each other without a gap.
  Seconds backlog;
};

/// The flag says that all the calls of the errand have the same size.
using LeastTime = std::function<Seconds(const Actor&, const Errand&, bool)>;

/// The device's time for a pass with the traffic that it waits for, and the host's to launch it.
struct PassFloor {
  Seconds device;
  Seconds host;

  void add(const PassCost& cost, const Job& job, const DeviceModel& model,
           const StepConstants& constants, const Actor& actor, const LeastTime& least) {
    device += cost.compute / actor.speed;
    host += model.launch() * cost.launches;
    for (const Exchange exchange : all_of<Exchange>()) {
      const Volume& volume = cost.traffic[exchange];
      if (volume.calls == 0) continue;
      host += constants.per_collective * volume.calls;
      const Errand errand = errand_of(job, exchange, volume);
      const Seconds time = least(actor, errand, job.workload->model.transformer() != nullptr);
      const auto left_of = [&](Seconds traffic, Seconds work) {
        return std::max(traffic * constants.interference, traffic - work / actor.speed);
      };
      if (exchange == Exchange::context_ring) {
        device += left_of(time, cost.attention);
      } else if (errand.role == Role::tensor) {
        const TensorTraffic tensor = tensor_traffic(job, constants);
        const Seconds hidden = time * tensor.hidden;
        device += (time - hidden) * (1 + tensor.skew) + left_of(hidden, cost.linear);
      } else {
        device += time;
      }
    }
  }

  [[nodiscard]] Seconds time() const { return std::max(device, host); }
};

/// The transfers that run beside a pass.
struct Background {
  Table<Role, std::array<Seconds, 2>> lanes;
  /// Those of the first segment, and of the last.
  std::optional<Seconds> first;
  Seconds last;
  /// What takes cores from the kernels, less that of the first segment, and less that of the last.
  Seconds after_first;
  Seconds before_last;

  void add(const Background& other) {
    for (const Role role : all_of<Role>()) {
      lanes[role] = {lanes[role][0] + other.lanes[role][0], lanes[role][1] + other.lanes[role][1]};
    }
  }
  [[nodiscard]] Seconds longest() const {
    Seconds most;
    for (const auto& lane : lanes.values) most = std::max({most, lane[0], lane[1]});
    return most;
  }
};

/// The least that the passes of one micro-batch over one chunk take.
struct ChunkFloor {
  const Chunk* chunk;
  Seconds forward;
  Seconds backward;
  /// The pass that completes the gradients, which may be the backward pass.
  Seconds gradients;
  Seconds offload;
  /// Those of the step's last micro-batch, once they are asked for.
  std::optional<Background> reductions{};
};
/// Most chunks of a model are alike, and are worked out once for actors with the same times.
using ChunkFloors = std::deque<ChunkFloor>;

class FloorFinder {
 public:
  FloorFinder(const Plan& plan, const LeastTime& least, const Actor& actor, ChunkFloors& known)
      : plan_(plan), least_(least), actor_(actor), known_(known) {}

  StageFloor find() {
    const PipelineShape& shape = plan_.shape;
    StageFloor floor;
    chunks_.resize(shape.chunks);
    for (Count index = shape.chunks - 1; index >= 0; --index) {
      const Count position = index * shape.stages + actor_.stage;
      const ChunkFloor& chunk = *(chunks_[index] = &floor_of(plan_.chunks[position]));
      floor.first_forward = chunk.forward;
      floor.first_backward = chunk.backward;
      floor.send = crossing(Role::next_stage, position);
      floor.send_back = crossing(Role::previous_stage, position - 1);
      floor.forwards += chunk.forward;
      floor.all_passes += chunk.forward + chunk.backward;
      if (shape.defers_weight_gradients()) {
        floor.all_passes += chunk.gradients;
        floor.put_off += chunk.gradients;
      }
      floor.transit += chunk.forward + chunk.backward + floor.send + floor.send_back;
      floor.offload += chunk.offload;
    }
    const Footprint held = plan_.held_by(actor_.stage);
    floor.closing = plan_.constants.per_step +
                    plan_.duties.optimizer_time(held, plan_.job.cluster->pools[actor_.pool].machine,
                                                plan_.devices[actor_.pool]) /
                        actor_.speed;
    add_state_traffic(held, floor);
    return floor;
  }

 private:
  ChunkFloor& floor_of(const Chunk& chunk) {
    const auto is_like = [&](const ChunkFloor& other) {
      return other.chunk->recomputed.size() == chunk.recomputed.size() &&
             plan_.costs.alike(other.chunk->blocks, chunk.blocks);
    };
    if (const auto same = std::ranges::find_if(known_, is_like); same != known_.end()) return *same;
    ChunkFloor floor{&chunk, pass(chunk, Phase::forward), pass(chunk, Phase::backward), {}, {}};
    floor.gradients = plan_.shape.defers_weight_gradients() ? pass(chunk, Phase::weight_gradient)
                                                            : floor.backward;
    floor.offload = offload_waits(chunk, floor.forward, floor.gradients);
    return known_.emplace_back(floor);
  }

  /// A send over the boundary that follows the chunk `before`.
  Seconds crossing(Role role, Count before) {
    if (before < 0 || before + 1 == std::ssize(plan_.chunks)) return {};
    const Block* last = &plan_.costs.block(plan_.chunks[before].blocks.end - 1);
    auto& [block, time] = crossings_[role == Role::next_stage ? 0 : 1];
    if (std::exchange(block, last) != last)
      time = least_(actor_, {role, {Operation::send, plan_.duties.boundary_bytes(*last)}}, true);
    return time;
  }

  /// The errands gathered so far, one after another.
  Seconds take_errands() {
    Seconds sum;
    for (const Errand& errand : errands_) sum += least_(actor_, errand, true);
    errands_.clear();
    return sum;
  }

  /// The errands that `add` gives for each segment of a pass. Those of one lane run one at a time.
  template <class Add>
  Background in_background(BlockRange blocks, Phase phase, Add add) {
    Background traffic;
    Seconds on_cores;
    Errands previous;
    std::vector<Seconds> times;
    for (const BlockRange segment : plan_.cut(blocks, phase, true)) {
      add(plan_.costs.footprint(segment));
      if (errands_ != previous) {
        times.clear();
        for (const Errand& errand : errands_) times.push_back(least_(actor_, errand, true));
      }
      traffic.before_last += std::exchange(on_cores, {});
      for (std::size_t i = 0; i < errands_.size(); ++i) {
        traffic.lanes[errands_[i].role][lane_of(errands_[i].transfer.operation)] += times[i];
        if (takes_cores(errands_[i].role)) on_cores += times[i];
      }
      if (traffic.first) traffic.after_first += on_cores;
      traffic.last = std::accumulate(times.begin(), times.end(), Seconds{});
      if (!traffic.first) traffic.first = traffic.last;
      previous.swap(errands_);
      errands_.clear();
    }
    return traffic;
  }

  Background fetches(BlockRange blocks) {
    return in_background(blocks, Phase::forward, [&](const Footprint& held) {
      plan_.duties.add_weight_fetch(held, errands_);
    });
  }

  Background reductions(BlockRange blocks, bool last) {
    return in_background(blocks, Phase::backward, [&](const Footprint& held) {
      plan_.duties.add_reduction(held, last, errands_);
    });
  }

  [[nodiscard]] Seconds stalled(const PassFloor& floor, Seconds traffic) const {
    return std::max(floor.device + traffic * plan_.constants.interference, floor.host);
  }

  PassFloor work_of(const Chunk& chunk, Phase phase) {
    const ChunkPass cost = pass_over(plan_.job, plan_.costs, chunk, phase, actor_.pool);
    PassFloor floor{plan_.shape.stages > 1 ? plan_.constants.per_pass : Seconds{}, {}};
    for (const PassCost* part : {&cost.repeated, &cost.own}) {
      floor.add(*part, plan_.job, plan_.devices[actor_.pool], plan_.constants, actor_, least_);
    }
    return floor;
  }

  Seconds pass(const Chunk& chunk, Phase phase) {
    const PassFloor floor = work_of(chunk, phase);
    if (plan_.shape.stages > 1) return floor.time();
    // The first fetch comes before any work, and the last reduction after all of it.
    if (plan_.duties.fetches_every_pass() && phase == Phase::forward) {
      const Background traffic = fetches(chunk.blocks);
      return std::max(stalled(floor, traffic.after_first) + *traffic.first, traffic.longest());
    }
    if (plan_.duties.reduces_every_pass() && phase == Phase::backward) {
      const auto with_reductions = [&](bool last) {
        const Background traffic = reductions(chunk.blocks, last);
        return std::max(stalled(floor, traffic.before_last) + traffic.last, traffic.longest());
      };
      // The last pass may offload only a shard, where the others offload the whole.
      const bool offloads = plan_.job.strategy.offload[Offload::optimizer];
      return offloads ? std::min(with_reductions(false), with_reductions(true))
                      : with_reductions(false);
    }
    return floor.time();
  }

  Seconds offload_waits(const Chunk& chunk, Seconds forward, Seconds gradient_pass) {
    Seconds waits;
    if (const Bytes kept = plan_.offloaded_activations(chunk); kept > Bytes{}) {
      waits += std::max(Seconds{},
                        least_(actor_, {Role::host, {Operation::to_host, kept}}, false) - forward);
    }
    if (plan_.shape.stages > 1 && plan_.duties.reduces_every_pass()) {
      waits += std::max(Seconds{}, reductions(chunk.blocks, false).longest() - gradient_pass);
    }
    return waits;
  }

  /// What is left to reduce when the last pass ends. The last micro-batch of a chunk is followed
  /// by at most one round of backward passes of each chunk before it.
  void add_exposed_reductions(StageFloor& stage) {
    Seconds of_last_pass;
    Background so_far;
    Seconds cover;
    Seconds most;
    for (Count index = 0; index < plan_.shape.chunks; ++index) {
      ChunkFloor& floor = *chunks_[index];
      const Chunk& chunk = *floor.chunk;
      if (!floor.reductions) floor.reductions = reductions(chunk.blocks, true);
      const Background& traffic = *floor.reductions;
      if (index == 0) {
        most = stalled(work_of(chunk, plan_.gradient_phase()), traffic.before_last) + traffic.last -
               floor.gradients;
      }
      so_far.add(traffic);
      most = std::max(most, so_far.longest() - cover - floor.gradients);
      if (index == 0) of_last_pass = most;
      cover += floor.gradients * longest_round(plan_.shape);
    }
    stage.closing += of_last_pass;
    stage.backlog = most - of_last_pass;
  }

  void add_state_traffic(const Footprint& held, StageFloor& floor) {
    const Duties& duties = plan_.duties;
    if (duties.fetches_first_pass() && actor_.stage == 0) {
      const Background traffic = fetches(plan_.chunks.front().blocks);
      const Seconds first_pass =
          *traffic.first +
          stalled(work_of(plan_.chunks.front(), Phase::forward), traffic.after_first);
      floor.opening = std::max(first_pass, traffic.longest()) - floor.first_forward;
    }
    if (duties.reduces_in_last_pass() && !duties.reduces_every_pass())
      add_exposed_reductions(floor);
    duties.add_late_reduction(held, errands_);
    duties.add_update(held, errands_);
    floor.closing += take_errands();
  }

  const Plan& plan_;
  const LeastTime& least_;
  const Actor& actor_;
  ChunkFloors& known_;
  Errands errands_;
  std::vector<ChunkFloor*> chunks_;
  std::array<std::pair<const Block*, Seconds>, 2> crossings_{};
};

/// The margin covers rounding, and the tolerance of a skipped cycle.
constexpr double kMargin = 1 - 1e-6;

double top_speed(const Cluster& cluster, const StepConstants& constants) {
  double speed = constants.pace;
  for (const Fault& fault : cluster.faults) speed *= std::max(1.0, fault.compute_factor);
  return speed;
}

/// With `all_exist`, every actor has to finish; without it, one of those of each stage.
Seconds bound_over(const Plan& plan, const std::vector<Actor>& actors, bool all_exist,
                   const LeastTime& least) {
  const PipelineShape& shape = plan.shape;
  std::vector<StageFloor> floors;
  floors.reserve(actors.size());
  ChunkFloors known;
  for (const Actor& actor : actors) {
    if (all_exist || plan.devices.size() > 1) known.clear();
    floors.push_back(FloorFinder(plan, least, actor, known).find());
  }

  // The way in to a stage and the way out again, along the fastest actors of the stages before it.
  std::vector<Seconds> way_in(shape.stages + 1, kNever);
  std::vector<Seconds> way_out(shape.stages + 1, kNever);
  std::vector<Seconds> sends_back(shape.stages, kNever);
  std::vector<Seconds> transits(shape.stages, kNever);
  for (std::size_t i = 0; i < actors.size(); ++i) {
    const StageFloor& floor = floors[i];
    const Count next = actors[i].stage + 1;
    way_in[next] = std::min(way_in[next], floor.opening + floor.first_forward + floor.send);
    // The first stage still has to close the step after the last gradient has come back.
    const Seconds closing = next == 1 ? floor.closing : Seconds{};
    way_out[next] = std::min(way_out[next], floor.first_backward + closing);
    sends_back[next - 1] = std::min(sends_back[next - 1], floor.send_back);
    transits[next - 1] = std::min(transits[next - 1], floor.opening + floor.transit + closing);
  }
  for (Count stage = 1; stage < shape.stages; ++stage) way_out[stage] += sends_back[stage];
  way_in[0] = way_out[0] = {};
  std::partial_sum(way_in.begin(), way_in.end(), way_in.begin());
  std::partial_sum(way_out.begin(), way_out.end(), way_out.begin());

  std::vector<Seconds> by_stage(shape.stages, all_exist ? Seconds{} : kNever);
  for (std::size_t i = 0; i < actors.size(); ++i) {
    const StageFloor& floor = floors[i];
    const Count stage = actors[i].stage;
    Seconds busy = floor.opening + floor.all_passes * shape.micro_batches;
    Seconds idle = floor.offload * (shape.micro_batches - 1);
    if (shape.chunks == 1) {
      // The first backward pass waits for its micro-batch to go to the end and come back.
      const Seconds round_trip =
          way_in.back() - way_in[stage] + way_out.back() - way_out[stage + 1];
      const Seconds filled =
          floor.opening + floor.forwards * forwards_before_backward(shape, stage);
      idle = std::max(idle, round_trip - filled);
    }
    busy += idle;
    // The gradient of the last micro-batch leaves before those of the weights that were put off.
    const Seconds put_off = floor.put_off * std::min(shape.micro_batches, shape.stages);
    const Seconds time =
        way_in[stage] + busy + std::max(floor.closing + floor.backlog, way_out[stage] - put_off);
    by_stage[stage] = all_exist ? std::max(by_stage[stage], time) : std::min(by_stage[stage], time);
  }
  const Seconds chain = std::accumulate(transits.begin(), transits.end(), Seconds{});
  return std::max(std::ranges::max(by_stage), chain) * kMargin;
}

}  // namespace

Seconds family_bound(const Job& job, const LayerCosts& costs,
                     const std::vector<DeviceModel>& devices, const StepConstants& constants,
                     const Outlets& outlets) {
  const LeastTime least = [&](const Actor& /*actor*/, const Errand& errand, bool alike) {
    return outlets.least_time(job.strategy, errand, alike);
  };
  const auto stages = static_cast<double>(job.strategy.pipeline);
  const auto micro_batches = static_cast<double>(micro_batch_count(job));
  Seconds best = kNever;
  for (std::size_t pool = 0; pool < devices.size(); ++pool) {
    const Actor actor{0, 0, 0, pool, top_speed(*job.cluster, constants)};
    Table<Phase, PassFloor> floors;
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient}) {
      PassCost cost = costs.total(phase, pool);
      // Unless they are put off, the weight gradients can hide tensor traffic too.
      if (phase == Phase::backward) cost.linear += costs.total(Phase::weight_gradient, pool).linear;
      floors[phase].add(cost, job, devices[pool], constants, actor, least);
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
      possible.push_back({0, 0, stage, pool, top_speed(*plan.job.cluster, plan.constants)});
    }
  }
  return bound_over(plan, possible, false,
                    [&](const Actor& /*actor*/, const Errand& errand, bool alike) {
                      return outlets.least_time(plan.job.strategy, errand, alike);
                    });
}

Seconds step_bound(const Plan& plan, const Layout& layout) {
  return bound_over(
      plan, layout.actors, true, [&](const Actor& actor, const Errand& errand, bool alike) {
        const auto group =
            layout.cluster.group_of(actor.index, static_cast<std::size_t>(errand.role));
        return layout.cluster.least_time(group, errand.transfer, alike);
      });
}

}  // namespace rehearse
