#include "models/training/lowering/pass_program_writer.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace rehearse {
namespace {

/// Within a pass the host is ahead on long kernels and behind on short ones, so that the two
/// together take longer than either. Far from the turning point only the slower one shows.
Seconds launched_time(const Segment& segment, double sharpness) {
  constexpr double kNegligible = 1e-3;
  Seconds device;
  for (const Step& step : segment.steps) {
    device += std::max(step.work + step.interference + step.lag,
                       step.call ? step.call->choice.shared_time : Seconds{});
  }
  const auto [shorter, longer] = std::minmax(device, segment.launches);
  const double lag = longer > Seconds{} ? std::pow(shorter / longer, sharpness) : 0;
  return lag < kNegligible ? segment.launches : longer * std::pow(1 + lag, 1 / sharpness);
}

}  // namespace

CommCall PassProgramWriter::call(const CommOp& op, int seat) const {
  const auto group = cluster_.group_of(rank_.index, static_cast<std::size_t>(op.group_kind), seat);
  if (group == sim::kNone) throw std::logic_error("a transfer without a communicator");
  CommCall made{op.group_kind, seat, group, op.transfer, cluster_.choose(group, op.transfer)};
  made.choice.task.label = static_cast<std::uint8_t>(category_of(op.group_kind));
  return made;
}

/// Replicas wait for the one behind a faulty link. To run ahead of it gains nothing, and would only
/// put their traffic out of step.
CommCall PassProgramWriter::paced_call(const CommOp& op) const {
  CommCall made = call(op);
  const auto slows_link = [](const Fault& fault) { return fault.bandwidth_factor != 1; };
  if (std::ranges::none_of(plan_.job.cluster->faults, slows_link)) return made;
  const Seconds own = made.choice.shared_per_byte;
  Seconds slowest = own;
  std::set<FoldedCluster::GroupId> seen;
  for (const RankClass& peer : ranks_) {
    const auto group = cluster_.group_of(peer.index, static_cast<std::size_t>(op.group_kind));
    if (peer.stage != rank_.stage || peer.pool != rank_.pool || !seen.insert(group).second)
      continue;
    slowest = std::max(slowest, cluster_.choose(group, op.transfer).shared_per_byte);
  }
  if (own > Seconds{}) made.choice.task.work *= slowest / own;
  return made;
}

std::vector<CommCall> PassProgramWriter::calls(const CommOps& ops) const {
  std::vector<CommCall> made;
  made.reserve(ops.size());
  for (const CommOp& op : ops) made.push_back(call(op));
  return made;
}

bool PassProgramWriter::is_special(const Pass& pass, Count micro_batches) const {
  if (pass.phase == Phase::forward)
    return pass.micro_batch == 0 && plan_.data_parallel.fetches_first_pass();
  return pass.phase == plan_.gradient_phase() && pass.micro_batch == micro_batches - 1 &&
         plan_.data_parallel.reduces_in_last_pass();
}

void PassProgramWriter::add_steps(const PassCost& cost, TimeCategory category,
                                  Segment& segment) const {
  const StepConstants& constants = plan_.constants;
  add_launch_time(cost, plan_.job, plan_.devices[rank_.pool], constants, segment.launches);

  Seconds alone = cost.compute / rank_.speed;
  const double lag = rank_.speed / rank_.pace - 1;
  // Exchanges that hide behind the same work share it.
  const auto cover_for = [&](const LayerComm& comm) {
    const auto sharing = std::ranges::count_if(all_of<Exchange>(), [&](Exchange other) {
      if (cost.traffic[other].calls == 0) return false;
      const LayerComm its = layer_comm_of(plan_.job, constants, other);
      return its.hidden > 0 && its.cover == comm.cover;
    });
    return cost.*comm.cover / static_cast<double>(sharing);
  };
  std::vector<std::pair<CommOp, double>> exposed;
  for (const Exchange exchange : all_of<Exchange>()) {
    const Volume& volume = cost.traffic[exchange];
    if (volume.calls == 0) continue;
    const LayerComm comm = layer_comm_of(plan_.job, constants, exchange);
    const auto part = [&](double share) {
      return comm_op_of(plan_.job, exchange, {volume.calls * share, volume.bytes * share});
    };
    if (comm.hidden > 0) {
      const Seconds work = cover_for(comm) / rank_.speed;
      const CommCall hidden = paced_call(part(comm.hidden));
      alone -= work;
      segment.steps.push_back(
          {work, category, hidden, constants.interference * hidden.choice.shared_time, work * lag});
    }
    if (comm.hidden != 1) exposed.emplace_back(part(1 - comm.hidden), comm.skew);
  }
  if (alone > Seconds{}) segment.steps.push_back({alone, category, {}, {}, alone * lag});
  for (const auto& [op, skew] : exposed) {
    const CommCall awaited = paced_call(op);
    if (skew > 0)
      segment.steps.push_back({awaited.choice.shared_time * skew, category_of(op.group_kind)});
    segment.steps.push_back({{}, category, awaited});
  }
}

void PassProgramWriter::add_interference(PassProgram& program) const {
  const auto time_of = [](const std::vector<CommCall>& calls) {
    Seconds time;
    for (const CommCall& each : calls)
      time += takes_cores(each.group_kind) ? each.choice.shared_time : Seconds{};
    return time;
  };
  std::vector<Segment>& segments = program.segments;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const Seconds beside = (i > 0 ? time_of(segments[i - 1].results) : Seconds{}) +
                           (i + 1 < segments.size() ? time_of(segments[i + 1].fetches) : Seconds{});
    const Seconds lost = beside * plan_.constants.interference;
    if (lost > Seconds{}) segments[i].steps.push_back({lost, TimeCategory::data_comm});
  }
}

void PassProgramWriter::add_boundaries(Phase phase, Count position, PassProgram& program) const {
  const auto boundary = [&](Count sender, int seat) -> std::optional<CommCall> {
    const std::optional<CommOp> op = plan_.sent_by(phase, sender);
    if (!op) return std::nullopt;
    CommCall made = call(*op, seat);
    made.tag = phase == Phase::forward ? 0 : 1;
    return made;
  };
  program.receive = boundary(phase == Phase::forward ? position - 1 : position + 1, 1);
  program.send = boundary(position, 0);
  if (!has_long_links(*plan_.job.cluster)) return;
  if (program.send) program.send->choice.task.delay = 0;
  if (program.receive) program.flight = std::exchange(program.receive->choice.task.delay, 0);
}

PassProgram PassProgramWriter::pass(Phase phase, Count chunk, bool special) const {
  const DataParallelPolicy& data_parallel = plan_.data_parallel;
  const Count position = plan_.shape.position(rank_.stage, chunk);
  const Chunk& whole = plan_.chunks[position];
  const bool forward = phase == Phase::forward;
  const bool fetches = (data_parallel.fetches_every_pass() && phase != Phase::weight_gradient) ||
                       (forward && special);
  const bool reduces =
      phase == plan_.gradient_phase() && (special || data_parallel.reduces_every_pass());

  PassProgram program;
  program.blocking = data_parallel.blocks();
  program.drains = (reduces && data_parallel.reduces_every_pass()) ||
                   (forward && plan_.job.strategy.offload[Offload::activations]);
  add_boundaries(phase, position, program);
  const bool by_bucket = (fetches || reduces) && !plan_.moves_state_in_bubble(whole);
  for (const BlockRange blocks : plan_.cut(whole.blocks, phase, by_bucket)) {
    const Chunk part{blocks, whole.recomputed};
    CommOps before;
    CommOps after;
    // The backward pass starts on the weights that the forward pass ended on.
    const bool still_there = !forward && program.segments.empty() && plan_.shape.stages == 1;
    if (fetches && !still_there)
      data_parallel.add_weight_fetch(plan_.costs.footprint(blocks), before);
    if (const Bytes saved = plan_.offloaded_activations(part); saved > Bytes{}) {
      if (forward) after.push_back({ProcessGroupKind::host, {Operation::to_host, saved}});
      if (phase == Phase::backward)
        before.push_back({ProcessGroupKind::host, {Operation::from_host, saved}});
    }
    if (reduces) data_parallel.add_reduction(plan_.costs.footprint(blocks), special, after);

    Segment segment{calls(before), {}, {}, calls(after)};
    if (program.segments.empty() && plan_.pause() > Seconds{}) {
      segment.steps.push_back({plan_.pause(), TimeCategory::host});
    }
    const ChunkPass cost = pass_over(plan_.job, plan_.costs, part, phase, rank_.pool);
    add_steps(cost.repeated, TimeCategory::recompute, segment);
    add_steps(cost.own, TimeCategory::compute, segment);
    segment.launches = launched_time(segment, plan_.constants.host_sharpness);
    program.segments.push_back(std::move(segment));
  }
  if (!program.blocking) add_interference(program);
  return program;
}

PassProgram PassProgramWriter::closing() const {
  Closing parts = plan_.closing(rank_);
  if (parts.tied) parts.reductions.push_back(*parts.tied);
  const TimeCategory updater = plan_.job.strategy.offload[Offload::optimizer]
                                   ? TimeCategory::offload
                                   : TimeCategory::optimizer;
  PassProgram program;
  program.blocking = program.drains = true;
  program.segments.push_back({calls(parts.reductions),
                              {{parts.optimizer, updater}, {parts.host, TimeCategory::host}},
                              {},
                              calls(parts.updates)});
  return program;
}

}  // namespace rehearse
