#include "models/schedule/in_flight.hpp"

#include <algorithm>
#include <map>

#include "sim/task_graph.hpp"

namespace rehearse {
namespace {

/// A shorter step with the same warm-up, every uneven round and a few even ones, and so the same
/// peak.
PipelineShape sample_of(PipelineShape shape) {
  constexpr Count kRounds = 4;
  const Count enough = shape.schedule->forwards_first ? 1
                       : shape.has_steady_state()     ? kRounds * shape.stages
                                                      : (shape.stages + kRounds) * shape.stages +
                                                        shape.micro_batches % shape.stages;
  shape.micro_batches = std::min(shape.micro_batches, enough);
  return shape;
}

}  // namespace

InFlight::InFlight(const PipelineShape& shape)
    : scale_(shape.schedule->forwards_first ? shape.one_flush().micro_batches : 1) {
  // A search asks about the same few hundred shapes many thousand times.
  constexpr std::size_t kMostKept = 16 << 20;
  thread_local std::map<PipelineShape, std::shared_ptr<const std::vector<Replay>>> replays;
  thread_local std::size_t bytes_kept = 0;
  const PipelineShape sample = sample_of(shape.one_flush());
  if (const auto known = replays.find(sample); known != replays.end()) {
    stages_ = known->second;
    return;
  }
  if (2.0 * sample.stages * sample.chunks * sample.micro_batches > sim::TaskGraph::kMaxTasks)
    sim::TaskGraph::throw_too_many_tasks();
  if (bytes_kept > kMostKept) {
    replays.clear();
    bytes_kept = 0;
  }
  std::vector<Replay> stages;
  stages.reserve(sample.stages);
  for (Count stage = 0; stage < sample.stages; ++stage) {
    const Replay& made = stages.emplace_back(replay(sample, stage));
    bytes_kept += sizeof(Replay) + made.changes.capacity() * sizeof(Change) +
                  made.deferred.size() * sizeof(Count);
  }
  stages_ = replays[sample] = std::make_shared<const std::vector<Replay>>(std::move(stages));
}

InFlight::Replay InFlight::replay(const PipelineShape& shape, Count stage) {
  const Schedule& schedule = *shape.schedule;
  const Phase frees = schedule.defers_weight_gradients ? Phase::weight_gradient : Phase::backward;
  // Once a whole round has gone back the pattern repeats, unless later rounds are shorter.
  const bool repeats = schedule.longest_round != nullptr && shape.has_steady_state();
  const Count period =
      shape.chunks * (repeats ? schedule.longest_round(shape) : shape.micro_batches);
  Replay found{0, 0, std::vector<Count>(shape.chunks), {}};
  std::vector<Table<Phase, Count>> done(shape.chunks);
  std::vector<Change> single;
  Count saved = 0;
  Count freed = 0;
  for (const Pass& pass : shape.passes(stage)) {
    Table<Phase, Count>& own = done[pass.chunk];
    const bool saves = pass.phase == Phase::forward;
    if (saves && pass.chunk == shape.chunks - 1 && own[Phase::backward] == 0) ++found.warm_up;
    for (Count chunk = 0; frees != Phase::backward && pass.phase != frees && chunk < shape.chunks;
         ++chunk)
      found.deferred[chunk] =
          std::max(found.deferred[chunk], done[chunk][Phase::backward] - done[chunk][frees]);
    ++own[pass.phase];
    if (!saves && pass.phase != frees) continue;
    ++(saves ? saved : freed);
    found.most_held = std::max(found.most_held, saved - freed);
    if (shape.chunks == 1 || freed > period) continue;
    if (saves || single.empty() || single.back().freed != Change::kNeither) single.emplace_back();
    (saves ? single.back().saved : single.back().freed) = static_cast<std::uint16_t>(pass.chunk);
  }
  for (const Change& change : single) {
    Change* last = found.changes.empty() ? nullptr : &found.changes.back();
    if (last != nullptr && last->saved == change.saved && last->freed == change.freed) {
      ++last->times;
    } else {
      found.changes.push_back(change);
    }
  }
  return found;
}

Bytes InFlight::peak(Count stage, const std::vector<Bytes>& saved) const {
  const Replay& own = (*stages_)[stage];
  if (saved.size() == 1) return saved.front() * (own.most_held * scale_);
  Bytes held;
  Bytes most;
  for (const Change change : own.changes) {
    const Bytes up = change.saved != Change::kNeither ? saved[change.saved] : Bytes{};
    const Bytes down = change.freed != Change::kNeither ? saved[change.freed] : Bytes{};
    most = std::max(most, held + up + std::max(Bytes{}, up - down) * (change.times - 1));
    held += (up - down) * change.times;
  }
  return most * scale_;
}

}  // namespace rehearse
