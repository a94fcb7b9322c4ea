#include "models/training/lowering/script_writer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rehearse {
namespace {

/// Within a pass the host is ahead on long kernels and behind on short ones, so that the two
/// together take longer than either. Far from the turning point only the slower one shows.
Seconds launched_time(const Segment& segment, double sharpness) {
  constexpr double kNegligible = 1e-3;
  Seconds device;
  for (const Step& step : segment.steps) {
    device += std::max(step.work + step.interference,
                       step.move ? step.move->choice.shared_time : Seconds{});
  }
  const auto [shorter, longer] = std::minmax(device, segment.launches);
  const double lag = longer > Seconds{} ? std::pow(shorter / longer, sharpness) : 0;
  return lag < kNegligible ? segment.launches : longer * std::pow(1 + lag, 1 / sharpness);
}

}  // namespace

Move ScriptWriter::move(const Errand& errand, int seat) const {
  const auto group = cluster_.group_of(actor_.index, static_cast<std::size_t>(errand.role), seat);
  if (group == sim::kNone) throw std::logic_error("a transfer without a communicator");
  Move made{errand.role, seat, group, errand.transfer, cluster_.choose(group, errand.transfer)};
  made.choice.task.label = static_cast<std::uint8_t>(cause_of(errand.role));
  return made;
}

std::vector<Move> ScriptWriter::moves(const Errands& errands) const {
  std::vector<Move> made;
  made.reserve(errands.size());
  for (const Errand& errand : errands) made.push_back(move(errand));
  return made;
}

bool ScriptWriter::is_special(const Pass& pass, Count micro_batches) const {
  if (pass.phase == Phase::forward)
    return pass.micro_batch == 0 && plan_.duties.fetches_first_pass();
  return pass.phase == plan_.gradient_phase() && pass.micro_batch == micro_batches - 1 &&
         plan_.duties.reduces_in_last_pass();
}

void ScriptWriter::add_steps(const PassCost& cost, Cause cause, Segment& segment) const {
  const StepConstants& constants = plan_.constants;
  Seconds alone = cost.compute / actor_.speed;
  Seconds linear = cost.linear / actor_.speed;
  const auto beside = [&](Seconds work, const Errand& errand) {
    const Move hidden = move(errand);
    alone -= work;
    segment.steps.push_back(
        {work, cause, hidden, constants.interference * hidden.choice.shared_time});
  };
  const TensorTraffic tensor = tensor_traffic(plan_.job, constants);
  Errands exposed;
  segment.launches += plan_.devices[actor_.pool].launch() * cost.launches;
  for (const Exchange exchange : all_of<Exchange>()) {
    const Volume& volume = cost.traffic[exchange];
    if (volume.calls == 0) continue;
    segment.launches += constants.per_collective * volume.calls;
    const auto part = [&](double share) {
      return errand_of(plan_.job, exchange, {volume.calls * share, volume.bytes * share});
    };
    if (exchange == Exchange::context_ring) {
      beside(cost.attention / actor_.speed, part(1));
    } else if (part(1).role == Role::tensor && tensor.hidden > 0) {
      beside(std::exchange(linear, {}), part(tensor.hidden));
      exposed.push_back(part(1 - tensor.hidden));
    } else {
      exposed.push_back(part(1));
    }
  }
  if (alone > Seconds{}) segment.steps.push_back({alone, cause});
  for (const Errand& errand : exposed) {
    if (errand.transfer.calls == 0) continue;
    const Move awaited = move(errand);
    if (errand.role == Role::tensor && tensor.skew > 0)
      segment.steps.push_back({awaited.choice.shared_time * tensor.skew, Cause::tensor_comm});
    segment.steps.push_back({{}, cause, awaited});
  }
}

void ScriptWriter::add_interference(Script& script) const {
  const auto time_of = [](const std::vector<Move>& moves) {
    Seconds time;
    for (const Move& each : moves)
      time += takes_cores(each.role) ? each.choice.shared_time : Seconds{};
    return time;
  };
  std::vector<Segment>& segments = script.segments;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const Seconds beside = (i > 0 ? time_of(segments[i - 1].results) : Seconds{}) +
                           (i + 1 < segments.size() ? time_of(segments[i + 1].fetches) : Seconds{});
    const Seconds lost = beside * plan_.constants.interference;
    if (lost > Seconds{}) segments[i].steps.push_back({lost, Cause::data_comm});
  }
}

void ScriptWriter::add_boundaries(Phase phase, Count position, Script& script) const {
  if (phase == Phase::weight_gradient) return;
  const bool forward = phase == Phase::forward;
  const Role role = forward ? Role::next_stage : Role::previous_stage;
  const auto crossing = [&](Count before, int seat) -> std::optional<Move> {
    if (before < 0 || before + 1 == static_cast<Count>(plan_.chunks.size())) return std::nullopt;
    const Block& last = plan_.costs.block(plan_.chunks[before].blocks.end - 1);
    return move({role, {Operation::send, plan_.duties.boundary_bytes(last)}}, seat);
  };
  script.receive = crossing(forward ? position - 1 : position, 1);
  script.send = crossing(forward ? position : position - 1, 0);
}

Script ScriptWriter::pass(Phase phase, Count chunk, bool special) const {
  const Duties& duties = plan_.duties;
  const Count position = chunk * plan_.shape.stages + actor_.stage;
  const Chunk& whole = plan_.chunks[position];
  const bool forward = phase == Phase::forward;
  const bool fetches =
      (duties.fetches_every_pass() && phase != Phase::weight_gradient) || (forward && special);
  const bool reduces = phase == plan_.gradient_phase() && (special || duties.reduces_every_pass());

  Script script;
  script.blocking = duties.blocks();
  script.drains = (reduces && duties.reduces_every_pass()) ||
                  (forward && plan_.job.strategy.offload[Offload::activations]);
  add_boundaries(phase, position, script);
  for (const BlockRange blocks : plan_.cut(whole.blocks, phase, fetches || reduces)) {
    const Chunk part{blocks, whole.recomputed};
    Errands before;
    Errands after;
    // The backward pass starts on the weights that the forward pass ended on.
    const bool still_there = !forward && script.segments.empty() && plan_.shape.stages == 1;
    if (fetches && !still_there) duties.add_weight_fetch(plan_.costs.footprint(blocks), before);
    if (const Bytes kept = plan_.offloaded_activations(part); kept > Bytes{}) {
      if (forward) after.push_back({Role::host, {Operation::to_host, kept}});
      if (phase == Phase::backward) before.push_back({Role::host, {Operation::from_host, kept}});
    }
    if (reduces) duties.add_reduction(plan_.costs.footprint(blocks), special, after);

    Segment segment{moves(before), {}, {}, moves(after)};
    if (script.segments.empty() && plan_.shape.stages > 1 && plan_.constants.per_pass > Seconds{}) {
      segment.steps.push_back({plan_.constants.per_pass, Cause::host});
    }
    const ChunkPass cost = pass_over(plan_.job, plan_.costs, part, phase, actor_.pool);
    add_steps(cost.repeated, Cause::recompute, segment);
    add_steps(cost.own, Cause::compute, segment);
    segment.launches = launched_time(segment, plan_.constants.host_sharpness);
    script.segments.push_back(std::move(segment));
  }
  if (!script.blocking) add_interference(script);
  return script;
}

Script ScriptWriter::closing() const {
  const Footprint held = plan_.held_by(actor_.stage);
  const Strategy& strategy = plan_.job.strategy;
  Errands before;
  plan_.duties.add_late_reduction(held, before);
  if (plan_.costs.tied() > 0 && (actor_.stage == 0 || actor_.stage == plan_.shape.stages - 1)) {
    before.push_back(
        {Role::tied_embedding,
         {Operation::all_reduce, plan_.costs.tied() * width_of(strategy.gradient_precision)}});
  }
  Errands after;
  plan_.duties.add_update(held, after);
  const Seconds update = plan_.duties.optimizer_time(
      held, plan_.job.cluster->pools[actor_.pool].machine, plan_.devices[actor_.pool]);
  Script script;
  script.blocking = script.drains = true;
  script.segments.push_back(
      {moves(before),
       {{update / actor_.speed,
         strategy.offload[Offload::optimizer] ? Cause::offload : Cause::optimizer},
        {plan_.constants.per_step, Cause::host}},
       {},
       moves(after)});
  return script;
}

}  // namespace rehearse
