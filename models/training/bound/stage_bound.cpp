#include "models/training/bound/stage_bound.hpp"

#include <cmath>
#include <forward_list>
#include <utility>

#include "models/training/lowering/pass_program.hpp"

namespace rehearse {
namespace {

/// The transfers that run beside a pass.
struct Background {
  Table<ProcessGroupKind, std::array<Seconds, 2>> comm_streams;
  /// Those of the first segment, and of the last.
  std::optional<Seconds> first;
  Seconds last;
  /// The time of those that take cores, without the first segment, and without the last.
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
    for (const auto& pair : comm_streams.values) most = std::max({most, pair[0], pair[1]});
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
  /// How long the forward and the backward pass hold the device for the host link.
  std::array<Seconds, 2> holds;
  Seconds offload;
  /// Those of the step's last micro-batch, and each pass by itself, once they are asked for.
  std::optional<Background> reductions{};
  std::optional<ChunkTimes> times{};
};

/// Most chunks of a model are alike, and are worked out once for rank classes with the same times.
using ChunkBounds = std::forward_list<ChunkBound>;

class StageBounder {
 public:
  StageBounder(const Plan& plan, const LeastTime& least) : plan_(plan), least_(least) {}

  /// `before` is that of the last call, if its rank class has the same times.
  StageBound find(const RankClass& rank, bool by_chunk, const StageBound* before) {
    rank_ = rank;
    if (before == nullptr) known_.clear();
    // Only some stages send to another site.
    if (before == nullptr || plan_.job.cluster->sites) {
      sends_ = {};
      inner_ = {};
    }
    const PipelineShape& shape = plan_.shape;
    StageBound bound;
    chunks_.resize(shape.chunks);
    for (Count index = shape.chunks - 1; index >= 0; --index) {
      const Count position = shape.position(rank_.stage, index);
      const Placed its = placed(position, index);
      const ChunkBound& chunk = *(chunks_[index] = its.bound);
      bound.first_forward = chunk.forward;
      bound.first_backward = chunk.backward;
      bound.send = its.send;
      bound.send_back = its.send_back;
      bound.forwards += chunk.forward;
      bound.all_passes += chunk.forward + chunk.backward;
      if (shape.defers_weight_gradients()) {
        bound.all_passes += chunk.gradients;
        bound.put_off += chunk.gradients;
      }
      bound.transit += chunk.forward + chunk.backward + bound.send + bound.send_back;
      bound.offload += chunk.offload;
    }
    if (before != nullptr && rank_.stage > 1 && chunks_ == chunks_before_) {
      bound.closing = before->closing;
      bound.backlog = before->backlog;
      bound.update = before->update;
    } else {
      add_opening_and_closing(bound);
    }
    if (by_chunk) add_chunk_times(bound);
    chunks_before_.swap(chunks_);
    return bound;
  }

 private:
  struct Placed {
    const Chunk* chunk = nullptr;
    ChunkBound* bound = nullptr;
    Seconds send{};
    Seconds send_back{};
  };

  /// Away from the ends of the model, like chunks that go round the stages send alike too.
  Placed placed(Count position, Count index) {
    const Chunk& chunk = plan_.chunks[position];
    const bool is_inner = position > 0 && position + 1 < std::ssize(plan_.chunks) &&
                          (index > 0 || plan_.shape.chunks == 1) &&
                          plan_.shape.schedule->position == round_robin;
    const auto with_input = [](const Chunk& its) {
      return BlockRange{its.blocks.begin - 1, its.blocks.end};
    };
    if (is_inner && inner_.chunk != nullptr &&
        inner_.chunk->recomputed.size() == chunk.recomputed.size() &&
        plan_.costs.alike(with_input(*inner_.chunk), with_input(chunk)))
      return inner_;
    const Placed found{&chunk, &bound_of(chunk), send_time(Phase::forward, position),
                       send_time(Phase::backward, position)};
    if (is_inner) inner_ = found;
    return found;
  }

  ChunkBound& bound_of(const Chunk& chunk) {
    const auto is_like = [&](const ChunkBound& other) {
      return other.chunk->recomputed.size() == chunk.recomputed.size() &&
             plan_.costs.alike(other.chunk->blocks, chunk.blocks) &&
             plan_.moves_state_in_bubble(*other.chunk) == plan_.moves_state_in_bubble(chunk);
    };
    if (const auto same = std::ranges::find_if(known_, is_like); same != known_.end()) return *same;
    ChunkBound bound{
        &chunk, pass(chunk, Phase::forward), pass(chunk, Phase::backward), {}, holds(chunk), {}};
    bound.gradients = plan_.shape.defers_weight_gradients() ? pass(chunk, Phase::weight_gradient)
                                                            : bound.backward;
    bound.offload = offload_waits(bound);
    return known_.emplace_front(bound);
  }

  Seconds send_time(Phase phase, Count position) {
    const std::optional<CommOp> op = plan_.sent_by(phase, position);
    if (!op) return {};
    auto& [known, time] = sends_[phase == Phase::forward ? 0 : 1];
    if (std::exchange(known, op) != op) time = least_(rank_, *op, true);
    return time;
  }

  /// The operations that `add` gives for each segment of a pass. Those of one stream run one at a
  /// time.
  template <class Add>
  Background in_background(const Chunk& chunk, Phase phase, Add add) {
    Background traffic;
    Seconds on_cores;
    std::optional<BlockRange> previous;
    for (const BlockRange segment :
         plan_.cut(chunk.blocks, phase, !plan_.moves_state_in_bubble(chunk))) {
      if (!previous || !plan_.costs.alike(*previous, segment)) {
        ops_.clear();
        add(plan_.costs.footprint(segment));
        times_.clear();
        for (const CommOp& op : ops_) times_.push_back(least_(rank_, op, true));
      }
      previous = segment;
      traffic.before_last += std::exchange(on_cores, {});
      traffic.last = {};
      for (std::size_t i = 0; i < ops_.size(); ++i) {
        traffic.comm_streams[ops_[i].group_kind][comm_stream_of(ops_[i].transfer.operation)] +=
            times_[i];
        if (takes_cores(ops_[i].group_kind)) on_cores += times_[i];
        traffic.last += times_[i];
      }
      if (traffic.first) traffic.after_first += on_cores;
      if (!traffic.first) traffic.first = traffic.last;
    }
    return traffic;
  }

  Background fetches(const Chunk& chunk) {
    return in_background(chunk, Phase::forward, [&](const Footprint& held) {
      plan_.data_parallel.add_weight_fetch(held, ops_);
    });
  }

  Background reductions(const Chunk& chunk, bool last) {
    return in_background(chunk, Phase::backward, [&](const Footprint& held) {
      plan_.data_parallel.add_reduction(held, last, ops_);
    });
  }

  [[nodiscard]] Seconds stalled(const PassBound& bound, Seconds traffic) const {
    return std::max(bound.device + traffic * plan_.constants.interference, bound.host);
  }

  PassBound work_of(const Chunk& chunk, Phase phase) {
    const ChunkPass cost = pass_over(plan_.job, plan_.costs, chunk, phase, rank_.pool);
    PassBound bound{plan_.pause(), {}};
    for (const PassCost* part : {&cost.repeated, &cost.own}) {
      bound.add(*part, plan_.job, plan_.devices[rank_.pool], plan_.constants, rank_, least_);
    }
    bound.join(plan_.constants.host_sharpness);
    return bound;
  }

  Seconds pass(const Chunk& chunk, Phase phase) {
    const PassBound bound = work_of(chunk, phase);
    if (plan_.shape.stages > 1) return bound.time();
    // The first fetch comes before any work, and the last reduction after all of it.
    if (plan_.data_parallel.fetches_every_pass() && phase == Phase::forward) {
      const Background traffic = fetches(chunk);
      return std::max(stalled(bound, traffic.after_first) + *traffic.first, traffic.longest());
    }
    if (plan_.data_parallel.reduces_every_pass() && phase == Phase::backward) {
      const auto with_reductions = [&](bool last) {
        const Background traffic = reductions(chunk, last);
        return std::max(stalled(bound, traffic.before_last) + traffic.last, traffic.longest());
      };
      // The last pass may offload only a shard, where the others offload the whole.
      const bool offloads = plan_.job.strategy.offload[Offload::optimizer];
      return offloads ? std::min(with_reductions(false), with_reductions(true))
                      : with_reductions(false);
    }
    return bound.time();
  }

  std::array<Seconds, 2> holds(const Chunk& chunk) {
    std::array<Seconds, 2> times{};
    if (const Bytes saved = plan_.offloaded_activations(chunk); saved > Bytes{}) {
      times = {least_(rank_, {ProcessGroupKind::host, {Operation::to_host, saved}}, false),
               least_(rank_, {ProcessGroupKind::host, {Operation::from_host, saved}}, false)};
    }
    if (plan_.shape.stages > 1 && plan_.data_parallel.fetches_every_pass())
      times[0] = std::max(times[0], fetches(chunk).longest());
    return times;
  }

  Seconds offload_waits(const ChunkBound& bound) {
    const Seconds forward = std::max(Seconds{}, bound.holds[0] - bound.forward);
    const Seconds backward = std::max(Seconds{}, bound.holds[1] - bound.backward);
    if (plan_.shape.stages == 1 || !plan_.data_parallel.reduces_every_pass())
      return forward + backward;
    return forward +
           std::max(backward, reductions(*bound.chunk, false).longest() - bound.gradients);
  }

  const Background& last_reductions(ChunkBound& bound) {
    if (!bound.reductions) bound.reductions = reductions(*bound.chunk, true);
    return *bound.reductions;
  }

  [[nodiscard]] bool reduces_once() const {
    return plan_.data_parallel.reduces_in_last_pass() && !plan_.data_parallel.reduces_every_pass();
  }

  ChunkTimes times_of(ChunkBound& bound) {
    const Chunk& chunk = *bound.chunk;
    ChunkTimes times{};
    times.usual[0] = {.work = bound.forward, .hold = bound.holds[0]};
    times.usual[1] = {.work = bound.backward, .hold = bound.holds[1]};
    if (plan_.shape.defers_weight_gradients()) times.usual[2].work = bound.gradients;
    times.first = times.usual[0];
    times.last = times.usual[static_cast<std::size_t>(plan_.gradient_phase())];
    if (plan_.data_parallel.fetches_first_pass()) {
      const Background traffic = fetches(chunk);
      times.first.fetch = *traffic.first;
      times.first.hold = std::max(times.first.hold, traffic.longest());
      times.first.work = stalled(work_of(chunk, Phase::forward), traffic.after_first);
    }
    if (reduces_once()) {
      const Background& traffic = last_reductions(bound);
      times.last.work = stalled(work_of(chunk, plan_.gradient_phase()), traffic.before_last);
      times.last.last_reduction = traffic.last;
    }
    return times;
  }

  void add_chunk_times(StageBound& stage) {
    // Reductions queue only on their own stream, so that the busiest is followed.
    Background all;
    for (ChunkBound* bound : chunks_) {
      if (reduces_once()) all.add(last_reductions(*bound));
    }
    const auto& streams = all.comm_streams.values;
    const auto busiest =
        std::ranges::max_element(streams, {}, [](const auto& its) { return its[0]; }) -
        streams.begin();
    stage.chunks.reserve(chunks_.size());
    for (Count index = 0; index < plan_.shape.chunks; ++index) {
      ChunkBound& bound = *chunks_[index];
      if (!bound.times) bound.times = times_of(bound);
      ChunkTimes& times = stage.chunks.emplace_back(*bound.times);
      if (reduces_once()) times.last.reductions = bound.reductions->comm_streams.values[busiest][0];
      const Count position = plan_.shape.position(rank_.stage, index);
      const auto add_send = [&](Phase phase, PassTimes& pass) {
        pass.send = send_time(phase, position);
        pass.sends_onward =
            pass.send > Seconds{} && sends_[static_cast<std::size_t>(phase)].first->group_kind ==
                                         ProcessGroupKind::next_stage;
      };
      add_send(Phase::forward, times.usual[0]);
      add_send(Phase::forward, times.first);
      add_send(Phase::backward, times.usual[1]);
      if (!plan_.shape.defers_weight_gradients()) add_send(Phase::backward, times.last);
    }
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
      const Background& traffic = last_reductions(bound);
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

  void add_opening_and_closing(StageBound& bound) {
    const Closing closing = plan_.closing(rank_);
    bound.update = closing.host + closing.optimizer;
    const DataParallelPolicy& data_parallel = plan_.data_parallel;
    if (data_parallel.fetches_first_pass() && rank_.stage == 0) {
      const Background traffic = fetches(plan_.chunks.front());
      const Seconds first_pass =
          *traffic.first +
          stalled(work_of(plan_.chunks.front(), Phase::forward), traffic.after_first);
      bound.opening = std::max(first_pass, traffic.longest()) - bound.first_forward;
    }
    for (const CommOps* ops : {&closing.reductions, &closing.updates}) {
      for (const CommOp& op : *ops) bound.update += least_(rank_, op, true);
    }
    bound.closing = bound.update;
    if (reduces_once()) add_exposed_reductions(bound);
  }

  const Plan& plan_;
  const LeastTime& least_;
  RankClass rank_{};
  ChunkBounds known_;
  Placed inner_;
  CommOps ops_;
  std::vector<Seconds> times_;
  std::vector<ChunkBound*> chunks_before_;
  std::vector<ChunkBound*> chunks_;
  /// The last of each direction, since most are alike.
  std::array<std::pair<std::optional<CommOp>, Seconds>, 2> sends_{};
};

}  // namespace

void PassBound::add(const PassCost& cost, const Job& job, const DeviceModel& model,
                    const StepConstants& constants, const RankClass& rank, const LeastTime& least) {
  device += cost.compute / rank.speed;
  add_launch_time(cost, job, model, constants, host);
  for (const Exchange exchange : all_of<Exchange>()) {
    const Volume& volume = cost.traffic[exchange];
    if (volume.calls == 0) continue;

    const CommOp op = comm_op_of(job, exchange, volume);
    const Seconds time = least(rank, op, job.workload->model.layer_stack != nullptr);
    const LayerComm comm = layer_comm_of(job, constants, exchange);
    const Seconds hidden = time * comm.hidden;
    device += (time - hidden) * (1 + comm.skew) +
              std::max(hidden * constants.interference, hidden - cost.*comm.cover / rank.speed);
  }
}

void PassBound::join(double host_sharpness) {
  // The lowering leaves out a lag below a thousandth.
  constexpr double kMargin = 1 - 1e-3;
  const auto [shorter, longer] = std::minmax(device, host);
  if (shorter * 3 <= longer) return;
  const double lag = std::pow(shorter / longer, host_sharpness);
  host = std::max(host, longer * std::pow(1 + lag, 1 / host_sharpness) * kMargin);
}

std::vector<StageBound> stage_bounds(const Plan& plan, const std::vector<RankClass>& ranks,
                                     bool alike, const LeastTime& least, bool by_chunk) {
  std::vector<StageBound> bounds;
  bounds.reserve(ranks.size());
  StageBounder bounder(plan, least);
  for (const RankClass& rank : ranks)
    bounds.push_back(
        bounder.find(rank, by_chunk, alike && !bounds.empty() ? &bounds.back() : nullptr));
  return bounds;
}

}  // namespace rehearse
