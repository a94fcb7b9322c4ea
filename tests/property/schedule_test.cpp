#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <doctest/doctest.h>

#include "models/schedule/in_flight.hpp"

namespace rehearse {
namespace {

template <class Check>
void for_each_shape(Check check) {
  for (const Schedule* schedule : schedules()) {
    for (const Count stages : {2, 3, 4, 7}) {
      for (const Count chunks : {1, 2, 3}) {
        if (schedule->chunks != kAnyChunks && schedule->chunks != chunks) continue;
        for (const Count micro_batches : {1, 2, 5, 8, 28, 31, 90}) {
          INFO(schedule->name, " on ", stages, " x ", chunks, " with ", micro_batches);
          check(PipelineShape{schedule, stages, chunks, micro_batches});
        }
      }
    }
  }
}

/// The passes that can run when each waits for the one that it needs, by position.
std::size_t passes_that_run(const PipelineShape& shape) {
  std::set<std::tuple<Phase, Count, Count>> done;
  std::vector<std::size_t> next(shape.stages);
  for (bool moved = true; std::exchange(moved, false);) {
    for (Count stage = 0; stage < shape.stages; ++stage) {
      const std::vector<Pass> passes = shape.passes(stage);
      for (; next[stage] < passes.size(); ++next[stage], moved = true) {
        const Pass& pass = passes[next[stage]];
        const Count at = shape.position(stage, pass.chunk);
        const auto has = [&](Phase phase, Count position) {
          return done.contains({phase, position, pass.micro_batch});
        };
        const bool ready = pass.phase == Phase::forward ? at == 0 || has(Phase::forward, at - 1)
                           : pass.phase == Phase::weight_gradient  ? has(Phase::backward, at)
                           : at == shape.stages * shape.chunks - 1 ? has(Phase::forward, at)
                                                                   : has(Phase::backward, at + 1);
        if (!ready) break;
        done.insert({pass.phase, at, pass.micro_batch});
      }
    }
  }
  return done.size();
}

}  // namespace

TEST_CASE("every schedule runs each pass once, without a deadlock") {
  for_each_shape([](const PipelineShape& shape) {
    const std::size_t each =
        (shape.defers_weight_gradients() ? 3 : 2) * shape.chunks * shape.micro_batches;
    CHECK(shape.passes(0).size() == each);
    CHECK(passes_that_run(shape) == each * shape.stages);
  });
}

TEST_CASE("every schedule keeps the rules that the lowering and the bounds rely on") {
  for_each_shape([](const PipelineShape& shape) {
    std::map<Count, Count> stage_at;
    // The micro-batches that cross between two stages, as they are sent and as they are awaited.
    std::map<std::tuple<Count, Count, Phase>, std::vector<std::pair<Count, Count>>> sent;
    auto awaited = sent;
    for (Count stage = 0; stage < shape.stages; ++stage) {
      CHECK(shape.position(stage, 0) == stage);
      CHECK(shape.passes(stage).back().chunk == 0);
      for (Count chunk = 0; chunk < shape.chunks; ++chunk)
        stage_at[shape.position(stage, chunk)] = stage;
    }
    CHECK(stage_at.rbegin()->second == (shape.ends_apart() ? shape.stages - 1 : 0));
    for (Count stage = 0; stage < shape.stages; ++stage) {
      for (const Pass& pass : shape.passes(stage)) {
        if (pass.phase == Phase::weight_gradient) continue;
        const Count at = shape.position(stage, pass.chunk);
        const Count step = pass.phase == Phase::forward ? 1 : -1;
        if (stage_at.contains(at + step))
          sent[{stage, stage_at[at + step], pass.phase}].emplace_back(at, pass.micro_batch);
        if (stage_at.contains(at - step))
          awaited[{stage_at[at - step], stage, pass.phase}].emplace_back(at - step,
                                                                         pass.micro_batch);
      }
    }
    CHECK((sent == awaited));
    for (const auto& entry : sent) {
      const Count apart = std::abs(std::get<0>(entry.first) - std::get<1>(entry.first));
      CHECK((apart <= 1 || apart == shape.stages - 1));
    }
  });
}

TEST_CASE("the peak of a sample of the passes is that of all of them") {
  for_each_shape([](const PipelineShape& shape) {
    std::vector<Bytes> saved{Bytes{3}, Bytes{7}, Bytes{2}};
    saved.resize(shape.chunks);
    const Phase frees = shape.defers_weight_gradients() ? Phase::weight_gradient : Phase::backward;
    for (Count stage = 0; stage < shape.stages; ++stage) {
      Bytes held;
      Bytes most;
      for (const Pass& pass : shape.passes(stage)) {
        if (pass.phase == Phase::forward) held += saved[pass.chunk];
        if (pass.phase == frees) held -= saved[pass.chunk];
        most = std::max(most, held);
      }
      CHECK(InFlight(shape).peak(stage, saved).count() == most.count());
    }
  });
}

}  // namespace rehearse
