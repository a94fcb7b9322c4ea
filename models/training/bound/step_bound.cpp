#include "models/training/bound/step_bound.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "models/schedule/in_flight.hpp"

namespace rehearse {
namespace {

constexpr Seconds kNever{std::numeric_limits<double>::infinity()};

/// The least that each part of a step takes on one rank class.
struct StageBound {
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

/// The flag says that all the calls of the operation have the same size.
using LeastTime = std::function<Seconds(const RankClass&, const CommOp&, bool)>;

/// The device's time for a pass with the traffic that it waits for, and the host's to launch it.
struct PassBound {
  Seconds device;
  Seconds host;

  void add(const PassCost& cost, const Job& job, const DeviceModel& model,
           const StepConstants& constants, const RankClass& rank, const LeastTime& least) {
    device += cost.compute / rank.speed;
    host += model.launch() * cost.launches;
    for (const Exchange exchange : all_of<Exchange>()) {
      const Volume& volume = cost.traffic[exchange];
      if (volume.calls == 0) continue;
      host += constants.per_collective * volume.calls;
      const CommOp op = comm_op_of(job, exchange, volume);
      const Seconds time = least(rank, op, job.workload->model.transformer() != nullptr);
      const auto left_of = [&](Seconds traffic, Seconds work) {
        return std::max(traffic * constants.interference, traffic - work / rank.speed);
      };
      if (exchange == Exchange::context_ring) {
        device += left_of(time, cost.attention);
      } else if (op.group_kind == ProcessGroupKind::tensor) {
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
  Table<ProcessGroupKind, std::array<Seconds, 2>> comm_streams;
  /// Those of the first segment, and of the last.
  std::optional<Seconds> first;
  Seconds last;
  /// What takes cores from the kernels, less that of the first segment, and less that of the last.
  Seconds after_first;
  Seconds before_last;

  void add(const Background& other) {
    for (const ProcessGroupKind group_kind : all_of<ProcessGroupKind>()) {
      comm_streams[group_kind] = {comm_streams[group_kind][0] + other.comm_streams[group_kind][0],
                                  comm_streams[group_kind][1] + other.comm_streams[group_kind][1]};
    }
  }
  [[nodiscard]] Seconds longest() const {
    Seconds most;
    for (const auto& stream_index : comm_streams.values)
      most = std::max({most, stream_index[0], stream_index[1]});
    return most;
  }
};

/// The least that the passes of one micro-batch over one chunk take.
struct ChunkBound {
  const Chunk* chunk;
  Seconds forward;
  Seconds backward;
  /// The pass that completes the gradients, which may be the backward pass.
  Seconds gradients;
  Seconds offload;
  /// Those of the step's last micro-batch, once they are asked for.
  std::optional<Background> reductions{};
};
/// Most chunks of a model are alike, and are worked out once for rank classes with the same times.
using ChunkBounds = std::deque<ChunkBound>;

class StageBounder {
 public:
  StageBounder(const Plan& plan, const LeastTime& least, const RankClass& rank, ChunkBounds& known)
      : plan_(plan), least_(least), rank_(rank), known_(known) {}

  StageBound find() {
    const PipelineShape& shape = plan_.shape;
    StageBound bound;
    chunks_.resize(shape.chunks);
    for (Count index = shape.chunks - 1; index >= 0; --index) {
      const Count position = shape.position(rank_.stage, index);
      const ChunkBound& chunk = *(chunks_[index] = &bound_of(plan_.chunks[position]));
      bound.first_forward = chunk.forward;
      bound.first_backward = chunk.backward;
      bound.send = send_time(Phase::forward, position);
      bound.send_back = send_time(Phase::backward, position);
      bound.forwards += chunk.forward;
      bound.all_passes += chunk.forward + chunk.backward;
      if (shape.defers_weight_gradients()) {
        bound.all_passes += chunk.gradients;
        bound.put_off += chunk.gradients;
      }
      bound.transit += chunk.forward + chunk.backward + bound.send + bound.send_back;
      bound.offload += chunk.offload;
    }
    const Footprint held = plan_.held_by(rank_.stage);
    bound.closing =
        plan_.constants.per_step +
        plan_.data_parallel.optimizer_time(held, plan_.job.cluster->pools[rank_.pool].machine,
                                           plan_.devices[rank_.pool]) /
            rank_.speed;
    add_state_traffic(held, bound);
    return bound;
  }

 private:
  ChunkBound& bound_of(const Chunk& chunk) {
    const auto is_like = [&](const ChunkBound& other) {
      return other.chunk->recomputed.size() == chunk.recomputed.size() &&
             plan_.costs.alike(other.chunk->blocks, chunk.blocks);
    };
    if (const auto same = std::ranges::find_if(known_, is_like); same != known_.end()) return *same;
    ChunkBound bound{&chunk, pass(chunk, Phase::forward), pass(chunk, Phase::backward), {}, {}};
    bound.gradients = plan_.shape.defers_weight_gradients() ? pass(chunk, Phase::weight_gradient)
                                                            : bound.backward;
    bound.offload = offload_waits(chunk, bound.forward, bound.gradients);
    return known_.emplace_back(bound);
  }

  Seconds send_time(Phase phase, Count position) {
    const std::optional<CommOp> op = plan_.sent_by(phase, position);
    if (!op) return {};
    auto& [known, time] = sends_[phase == Phase::forward ? 0 : 1];
    if (std::exchange(known, op) != op) time = least_(rank_, *op, true);
    return time;
  }

  /// The operations gathered so far, one after another.
  Seconds take_ops() {
    Seconds sum;
    for (const CommOp& op : ops_) sum += least_(rank_, op, true);
    ops_.clear();
    return sum;
  }

  /// The operations that `add` gives for each segment of a pass. Those of one stream run one at a
  /// time.
  template <class Add>
  Background in_background(BlockRange blocks, Phase phase, Add add) {
    Background traffic;
    Seconds on_cores;
    CommOps previous;
    std::vector<Seconds> times;
    for (const BlockRange segment : plan_.cut(blocks, phase, true)) {
      add(plan_.costs.footprint(segment));
      if (ops_ != previous) {
        times.clear();
        for (const CommOp& op : ops_) times.push_back(least_(rank_, op, true));
      }
      traffic.before_last += std::exchange(on_cores, {});
      for (std::size_t i = 0; i < ops_.size(); ++i) {
        traffic.comm_streams[ops_[i].group_kind][comm_stream_of(ops_[i].transfer.operation)] +=
            times[i];
        if (takes_cores(ops_[i].group_kind)) on_cores += times[i];
      }
      if (traffic.first) traffic.after_first += on_cores;
      traffic.last = std::accumulate(times.begin(), times.end(), Seconds{});
      if (!traffic.first) traffic.first = traffic.last;
      previous.swap(ops_);
      ops_.clear();
    }
    return traffic;
  }

  Background fetches(BlockRange blocks) {
    return in_background(blocks, Phase::forward, [&](const Footprint& held) {
      plan_.data_parallel.add_weight_fetch(held, ops_);
    });
  }

  Background reductions(BlockRange blocks, bool last) {
    return in_background(blocks, Phase::backward, [&](const Footprint& held) {
      plan_.data_parallel.add_reduction(held, last, ops_);
    });
  }

  [[nodiscard]] Seconds stalled(const PassBound& bound, Seconds traffic) const {
    return std::max(bound.device + traffic * plan_.constants.interference, bound.host);
  }

  PassBound work_of(const Chunk& chunk, Phase phase) {
    const ChunkPass cost = pass_over(plan_.job, plan_.costs, chunk, phase, rank_.pool);
    PassBound bound{plan_.shape.stages > 1 ? plan_.constants.per_pass : Seconds{}, {}};
    for (const PassCost* part : {&cost.repeated, &cost.own}) {
      bound.add(*part, plan_.job, plan_.devices[rank_.pool], plan_.constants, rank_, least_);
    }
    return bound;
  }

  Seconds pass(const Chunk& chunk, Phase phase) {
    const PassBound bound = work_of(chunk, phase);
    if (plan_.shape.stages > 1) return bound.time();
    // The first fetch comes before any work, and the last reduction after all of it.
    if (plan_.data_parallel.fetches_every_pass() && phase == Phase::forward) {
      const Background traffic = fetches(chunk.blocks);
      return std::max(stalled(bound, traffic.after_first) + *traffic.first, traffic.longest());
    }
    if (plan_.data_parallel.reduces_every_pass() && phase == Phase::backward) {
      const auto with_reductions = [&](bool last) {
        const Background traffic = reductions(chunk.blocks, last);
        return std::max(stalled(bound, traffic.before_last) + traffic.last, traffic.longest());
      };
      // The last pass may offload only a shard, where the others offload the whole.
      const bool offloads = plan_.job.strategy.offload[Offload::optimizer];
      return offloads ? std::min(with_reductions(false), with_reductions(true))
                      : with_reductions(false);
    }
    return bound.time();
  }

  Seconds offload_waits(const Chunk& chunk, Seconds forward, Seconds gradient_pass) {
    Seconds waits;
    if (const Bytes saved = plan_.offloaded_activations(chunk); saved > Bytes{}) {
      waits += std::max(
          Seconds{},
          least_(rank_, {ProcessGroupKind::host, {Operation::to_host, saved}}, false) - forward);
    }
    if (plan_.shape.stages > 1 && plan_.data_parallel.reduces_every_pass()) {
      waits += std::max(Seconds{}, reductions(chunk.blocks, false).longest() - gradient_pass);
    }
    return waits;
  }

  /// What is left to reduce when the last pass ends. The last micro-batch of a chunk is followed
  /// by at most one round of backward passes of each chunk before it.
  void add_exposed_reductions(StageBound& stage) {
    Seconds of_last_pass;
    Background so_far;
    Seconds cover;
    Seconds most;
    for (Count index = 0; index < plan_.shape.chunks; ++index) {
      ChunkBound& bound = *chunks_[index];
      const Chunk& chunk = *bound.chunk;
      if (!bound.reductions) bound.reductions = reductions(chunk.blocks, true);
      const Background& traffic = *bound.reductions;
      if (index == 0) {
        most = stalled(work_of(chunk, plan_.gradient_phase()), traffic.before_last) + traffic.last -
               bound.gradients;
      }
      so_far.add(traffic);
      most = std::max(most, so_far.longest() - cover - bound.gradients);
      if (index == 0) of_last_pass = most;
      const auto longest_round = plan_.shape.schedule->longest_round;
      if (longest_round == nullptr) break;
      cover += bound.gradients * longest_round(plan_.shape);
    }
    stage.closing += of_last_pass;
    stage.backlog = most - of_last_pass;
  }

  void add_state_traffic(const Footprint& held, StageBound& bound) {
    const DataParallelPolicy& data_parallel = plan_.data_parallel;
    if (data_parallel.fetches_first_pass() && rank_.stage == 0) {
      const Background traffic = fetches(plan_.chunks.front().blocks);
      const Seconds first_pass =
          *traffic.first +
          stalled(work_of(plan_.chunks.front(), Phase::forward), traffic.after_first);
      bound.opening = std::max(first_pass, traffic.longest()) - bound.first_forward;
    }
    if (data_parallel.reduces_in_last_pass() && !data_parallel.reduces_every_pass())
      add_exposed_reductions(bound);
    data_parallel.add_late_reduction(held, ops_);
    data_parallel.add_update(held, ops_);
    bound.closing += take_ops();
  }

  const Plan& plan_;
  const LeastTime& least_;
  const RankClass& rank_;
  ChunkBounds& known_;
  CommOps ops_;
  std::vector<ChunkBound*> chunks_;
  /// The last of each direction, since most are alike.
  std::array<std::pair<std::optional<CommOp>, Seconds>, 2> sends_{};
};

/// The margin covers rounding, and the tolerance of a skipped cycle.
constexpr double kMargin = 1 - 1e-6;

double top_speed(const Cluster& cluster, const StepConstants& constants) {
  double speed = constants.pace;
  for (const Fault& fault : cluster.faults) speed *= std::max(1.0, fault.compute_factor);
  return speed;
}

/// With `all_exist`, every rank class has to finish; without it, one of those of each stage.
Seconds bound_over(const Plan& plan, const std::vector<RankClass>& ranks, bool all_exist,
                   const LeastTime& least) {
  const PipelineShape& shape = plan.shape;
  std::vector<StageBound> bounds;
  bounds.reserve(ranks.size());
  ChunkBounds known;
  for (const RankClass& rank : ranks) {
    if (all_exist || plan.devices.size() > 1) known.clear();
    bounds.push_back(StageBounder(plan, least, rank, known).find());
  }

  // The way in to a stage and the way out again, along the fastest rank classes of the stages
  // before it.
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

  const auto in_flight = shape.chunks == 1 ? std::optional(InFlight(shape)) : std::nullopt;
  const auto most_deferred = shape.schedule->most_deferred;
  const Count deferred = most_deferred != nullptr ? most_deferred(shape) : shape.micro_batches;
  std::vector<Seconds> by_stage(shape.stages, all_exist ? Seconds{} : kNever);
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const StageBound& bound = bounds[i];
    const Count stage = ranks[i].stage;
    Seconds busy = bound.opening + bound.all_passes * shape.micro_batches;
    Seconds idle = bound.offload * (shape.micro_batches - 1);
    if (in_flight) {
      // The first backward pass waits for its micro-batch to go to the end and come back.
      const Seconds round_trip =
          way_in.back() - way_in[stage] + way_out.back() - way_out[stage + 1];
      const Seconds filled = bound.opening + bound.forwards * in_flight->warm_up(stage);
      idle = std::max(idle, round_trip - filled);
    }
    busy += idle;
    // The gradient of the last micro-batch leaves before those of the weights that were put off.
    const Seconds put_off = bound.put_off * deferred;
    const Seconds time =
        way_in[stage] + busy + std::max(bound.closing + bound.backlog, way_out[stage] - put_off);
    by_stage[stage] = all_exist ? std::max(by_stage[stage], time) : std::min(by_stage[stage], time);
  }
  const Seconds chain = std::accumulate(transits.begin(), transits.end(), Seconds{});
  return std::max(std::ranges::max(by_stage), chain) * kMargin;
}

}  // namespace

Seconds parallelism_bound(const Job& job, const LayerCosts& costs,
                          const std::vector<DeviceModel>& devices, const StepConstants& constants,
                          const CommLowerBound& comm_bound) {
  const LeastTime least = [&](const RankClass& /*rank class*/, const CommOp& op, bool alike) {
    return comm_bound.least_time(job.strategy, op, alike);
  };
  const auto stages = static_cast<double>(job.strategy.pipeline);
  const auto micro_batches = static_cast<double>(micro_batch_count(job));
  Seconds best = kNever;
  for (std::size_t pool = 0; pool < devices.size(); ++pool) {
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
    const Seconds forward = bounds[Phase::forward].time();
    const Seconds all = std::max(
        bounds[Phase::forward].device + backward.device + weights.device + pauses,
        forward + PassBound{backward.device + weights.device, backward.host + weights.host}.time());
    // Some stage has at least the mean work, and one micro-batch has to go all the way and back.
    best = std::min(best, std::max(all * micro_batches / stages, forward + backward.time()));
  }
  // With unlike pools, each stage may be on the one that suits it.
  return devices.size() > 1 && stages > 1 ? Seconds{} : (best + constants.per_step) * kMargin;
}

Seconds step_bound(const Plan& plan, const CommLowerBound& comm_bound) {
  std::vector<RankClass> possible;
  for (Count stage = 0; stage < plan.shape.stages; ++stage) {
    for (std::size_t pool = 0; pool < plan.devices.size(); ++pool) {
      possible.push_back({0, 0, stage, pool, top_speed(*plan.job.cluster, plan.constants)});
    }
  }
  return bound_over(plan, possible, false,
                    [&](const RankClass& /*rank class*/, const CommOp& op, bool alike) {
                      return comm_bound.least_time(plan.job.strategy, op, alike);
                    });
}

Seconds step_bound(const Plan& plan, const Layout& layout) {
  return bound_over(
      plan, layout.ranks, true, [&](const RankClass& rank, const CommOp& op, bool alike) {
        const auto group =
            layout.cluster.group_of(rank.index, static_cast<std::size_t>(op.group_kind));
        return layout.cluster.least_time(group, op.transfer, alike);
      });
}

}  // namespace rehearse
