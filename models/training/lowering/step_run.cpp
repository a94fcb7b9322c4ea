#include "models/training/lowering/step_run.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

namespace rehearse {
namespace {

using sim::Ticks;

StepRun run_sample(const Plan& plan, const Layout& layout, Count micro_batches) {
  StepRun run{lower(plan, layout, micro_batches), {}};
  run.timeline = sim::run(run.step.graph);
  return run;
}

/// When each micro-batch ended, with one row for each rank class, chunk and phase.
std::vector<std::vector<Ticks>> pass_ends(const StepRun& run, Count chunks, Count micro_batches) {
  std::vector<std::vector<Ticks>> rows(run.step.tracks.size() * chunks * kCountOf<Phase>);
  std::size_t first_row = 0;
  for (const StepGraph::Track& track : run.step.tracks) {
    for (const StepGraph::PassEnd& end : track.pass_ends) {
      std::vector<Ticks>& row = rows[first_row + end.pass.chunk * kCountOf<Phase> +
                                     static_cast<std::size_t>(end.pass.phase)];
      row.resize(micro_batches);
      row[end.pass.micro_batch] = run.timeline.tasks[end.task].finish;
    }
    first_row += chunks * kCountOf<Phase>;
  }
  std::erase_if(rows, [](const std::vector<Ticks>& row) { return row.empty(); });
  return rows;
}

/// Equal gaps on one device can be a false period. The whole state recurs only if every pass of
/// every device moves on by the same time, for as many micro-batches as can be in flight.
std::optional<Ticks> cycle_length(const std::vector<std::vector<Ticks>>& rows, Count first,
                                  Count in_flight, Count period) {
  const Ticks length = rows.front()[first + period] - rows.front()[first];
  const Ticks rounding = 2 + length / 100'000'000;
  for (const std::vector<Ticks>& row : rows) {
    for (Count index = first; index < first + in_flight; ++index) {
      if (std::abs(row[index + period] - row[index] - length) > rounding) return std::nullopt;
    }
  }
  return length;
}

/// Simulates about `sample` micro-batches, and looks for a cycle that the rest is a multiple of.
std::optional<StepRun> run_with_cycle(const Plan& plan, const Layout& layout, Count sample) {
  const PipelineShape& shape = plan.shape;
  const Count in_flight = shape.chunks > 1 ? 2 * shape.stages : shape.stages;
  const Count step = shape.chunks > 1 ? shape.stages : 1;
  for (Count multiple = shape.stages, attempts = 0; attempts < 2; ++attempts) {
    const Count count = sample + (shape.micro_batches - sample) % multiple;
    StepRun run = run_sample(plan, layout, count);
    const auto rows = pass_ends(run, shape.chunks, count);
    const Count first = count - 2 * in_flight - shape.stages - 1;
    Count period = step;
    while (period <= shape.stages && !cycle_length(rows, first, in_flight, period)) period += step;
    if (period > shape.stages) break;
    if ((shape.micro_batches - count) % period == 0) {
      run.cycle_start = rows.front()[first];
      run.cycle_length = rows.front()[first + period] - run.cycle_start;
      run.skipped_cycles = (shape.micro_batches - count) / period;
      return run;
    }
    multiple = period;
  }
  return std::nullopt;
}

/// Adds up what one device does between two instants.
class BreakdownSum {
 public:
  BreakdownSum(const StepRun& run, Ticks from, Ticks to) : run_(run), from_(from), to_(to) {}

  Breakdown account(const StepGraph::Track& track) && {
    Ticks free_since = 0;
    for (const sim::TaskId task : run_.step.graph.stream(track.main)) {
      const sim::TaskTimes& times = run_.timeline.tasks[task];
      charge_wait(free_since, task);
      charge(category_of(task), times.start, times.finish);
      free_since = times.finish;
    }
    return totals_;
  }

 private:
  [[nodiscard]] TimeCategory category_of(sim::TaskId task) const {
    return static_cast<TimeCategory>(run_.step.graph.tasks()[task].label);
  }

  void charge(TimeCategory category, Ticks begin, Ticks end) {
    totals_[category] +=
        sim::to_seconds(std::max<Ticks>(0, std::min(end, to_) - std::max(begin, from_)));
  }

  /// Follows the transfers that `task` was waiting for. Before them lies another device's work.
  void charge_wait(Ticks since, sim::TaskId task) {
    bool beyond_stage = false;
    while (run_.timeline.tasks[task].start > since) {
      const sim::TaskId awaited = run_.timeline.tasks[task].awaited;
      const sim::TaskTimes& times = run_.timeline.tasks[awaited];
      const TimeCategory category = category_of(awaited);
      const bool is_work = category <= TimeCategory::optimizer;
      if (is_work || (beyond_stage && category != TimeCategory::pipeline_comm)) {
        return charge(TimeCategory::bubble, since, times.finish);
      }
      charge(category, std::max(since, times.start), times.finish);
      beyond_stage = category == TimeCategory::pipeline_comm;
      task = awaited;
    }
  }

  const StepRun& run_;
  Ticks from_;
  Ticks to_;
  Breakdown totals_;
};

}  // namespace

Seconds StepRun::time() const {
  const Seconds skipped = sim::to_seconds(cycle_length) * skipped_cycles;
  return sim::to_seconds(sim::later(timeline.end, sim::to_ticks(skipped)));
}

Breakdown StepRun::breakdown() const {
  const auto work_in = [](const Breakdown& totals) {
    return totals[TimeCategory::compute] + totals[TimeCategory::recompute];
  };
  Breakdown busiest;
  for (const StepGraph::Track& track : step.tracks) {
    Breakdown totals = BreakdownSum(*this, 0, timeline.end).account(track);
    if (skipped_cycles > 0) {
      const Breakdown cycle =
          BreakdownSum(*this, cycle_start, cycle_start + cycle_length).account(track);
      for (const TimeCategory category : all_of<TimeCategory>())
        totals[category] += cycle[category] * skipped_cycles;
    }
    if (&track == &step.tracks.front() || work_in(totals) > work_in(busiest) * (1 + 1e-6)) {
      busiest = totals;
    }
  }
  return busiest;
}

StepRun run_step(const Plan& plan, const Layout& layout, bool skip_cycles) {
  const PipelineShape& shape = plan.shape;
  const bool can_cycle =
      skip_cycles && shape.has_steady_state() && plan.job.strategy.batch_shares.empty();
  Count sample = shape.usual_sample();
  for (; can_cycle && 3 * sample <= 2 * shape.micro_batches; sample *= 4) {
    if (auto run = run_with_cycle(plan, layout, sample)) return std::move(*run);
  }
  return run_sample(plan, layout, shape.micro_batches);
}

}  // namespace rehearse
