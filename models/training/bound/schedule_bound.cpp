#include "models/training/bound/schedule_bound.hpp"

#include <algorithm>
#include <optional>

namespace rehearse {
namespace {

/// A long step is followed for a sample of its micro-batches. A path that crosses the middle of
/// some stage can stay on that stage for all the others.
struct Instant {
  Seconds in_sample;
  Seconds in_step;

  [[nodiscard]] Instant operator+(Seconds time) const { return {in_sample + time, in_step + time}; }
};

Instant later(Instant a, Instant b) {
  return {std::max(a.in_sample, b.in_sample), std::max(a.in_step, b.in_step)};
}

class PathFinder {
 public:
  PathFinder(const PipelineShape& sample, Count skipped, const std::vector<ChunkTimes>& chunks,
             bool queues_sends)
      : shape_(sample),
        chunks_(chunks),
        queues_sends_(queues_sends),
        stages_(sample.stages),
        arrivals_(2 * chunks.size() * sample.micro_batches) {
    for (Count index = 0; index < sample.stages; ++index) {
      Stage& stage = stages_[index];
      stage.passes = sample.passes(index);
      for (Count chunk = 0; chunk < sample.chunks; ++chunk) {
        stage.positions.push_back(sample.position(index, chunk));
        for (const PassTimes& pass : chunks[stage.positions.back()].usual)
          stage.skipped += std::max(pass.work, pass.hold) * skipped;
      }
    }
  }

  Seconds length(const std::vector<Seconds>& closings) && {
    for (bool moved = true; moved;) {
      moved = false;
      const auto advance = [&](Stage& stage) {
        for (; stage.next < stage.passes.size() && run_next(stage); ++stage.next) moved = true;
      };
      std::ranges::for_each(stages_, advance);
      std::for_each(stages_.rbegin(), stages_.rend(), advance);
    }
    Seconds end;
    for (std::size_t index = 0; index < stages_.size(); ++index)
      end = std::max(end,
                     later(stages_[index].free, stages_[index].reduced).in_step + closings[index]);
    return end;
  }

 private:
  struct Stage {
    std::vector<Pass> passes;
    std::vector<Count> positions;
    std::size_t next = 0;
    Seconds skipped;
    Instant free;
    Instant reduced;
    std::array<Instant, 2> sent;
  };

  std::optional<Instant>* arrival(Phase phase, Count position, Count micro_batch) {
    if (phase == Phase::weight_gradient || position < 0 || position >= std::ssize(chunks_))
      return nullptr;
    return &arrivals_[(micro_batch * chunks_.size() + position) * 2 + static_cast<Count>(phase)];
  }

  [[nodiscard]] const PassTimes& times_of(const Pass& pass, Count position) const {
    const ChunkTimes& chunk = chunks_[position];
    if (pass.phase == Phase::forward && pass.micro_batch == 0) return chunk.first;
    const Phase gradients =
        shape_.defers_weight_gradients() ? Phase::weight_gradient : Phase::backward;
    if (pass.phase == gradients && pass.micro_batch == shape_.micro_batches - 1) return chunk.last;
    return chunk.usual[static_cast<std::size_t>(pass.phase)];
  }

  /// False while its input has not been sent.
  bool run_next(Stage& stage) {
    const Pass& pass = stage.passes[stage.next];
    const Count position = stage.positions[pass.chunk];
    const auto* input =
        arrival(pass.phase, position + (pass.phase == Phase::forward ? -1 : 1), pass.micro_batch);
    if (input != nullptr && !*input) return false;
    const PassTimes& times = times_of(pass, position);
    Instant start = stage.free + times.fetch;
    if (input != nullptr) start = later(start, **input);
    const Instant end = start + times.work;
    if (times.reductions > Seconds{})
      stage.reduced =
          later(later(stage.reduced, start) + times.reductions, end + times.last_reduction);
    stage.free = later(end, stage.free + times.hold);
    if (stage.next == stage.passes.size() / 2)
      stage.free.in_step = std::max(stage.free.in_step, stage.free.in_sample + stage.skipped);
    if (auto* output = arrival(pass.phase, position, pass.micro_batch)) {
      Instant& sent = stage.sent[times.sends_onward ? 1 : 0];
      const bool queues = queues_sends_ && times.send > Seconds{};
      *output = queues ? (sent = later(sent, end) + times.send) : end + times.send;
    }
    return true;
  }

  PipelineShape shape_;
  const std::vector<ChunkTimes>& chunks_;
  bool queues_sends_;
  std::vector<Stage> stages_;

  std::vector<std::optional<Instant>> arrivals_;
};

}  // namespace

void PassTimes::lower_to(const PassTimes& other) {
  for (Seconds PassTimes::*time :
       {&PassTimes::work, &PassTimes::fetch, &PassTimes::hold, &PassTimes::send,
        &PassTimes::reductions, &PassTimes::last_reduction})
    this->*time = std::min(this->*time, other.*time);
}

void ChunkTimes::lower_to(const ChunkTimes& other) {
  for (std::size_t phase = 0; phase < usual.size(); ++phase)
    usual[phase].lower_to(other.usual[phase]);
  first.lower_to(other.first);
  last.lower_to(other.last);
}

Seconds longest_path(const PipelineShape& shape, const std::vector<ChunkTimes>& chunks,
                     const std::vector<Seconds>& closings, const Cluster& cluster) {
  constexpr Count kRounds = 6;
  constexpr double kMostPasses = 1e6;
  PipelineShape sample = shape;
  const Count enough = kRounds * shape.stages;
  // What is left out of a sample counts for its work alone, and a slow link may set the pace.
  if (shape.has_steady_state() && shape.micro_batches > enough && !cluster.sites)
    sample.micro_batches = enough + shape.micro_batches % shape.stages;
  if (2.0 * chunks.size() * sample.micro_batches > kMostPasses) return {};
  // On a long cable, a send is still on its way while the next one starts.
  return PathFinder(sample, shape.micro_batches - sample.micro_batches, chunks, !cluster.network)
      .length(closings);
}

}  // namespace rehearse
