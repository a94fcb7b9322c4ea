#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/generation/generator.hpp"
#include "models/hardware/purchase.hpp"
#include "models/training/lowering/step_run.hpp"
#include "models/training/lowering/step_trace.hpp"
#include "models/training/lowering/transfer_summary.hpp"
#include "models/training/memory/memory.hpp"
#include "models/training/phase_times.hpp"
#include "models/training/time_range.hpp"
#include "models/training/whole_run.hpp"

namespace rehearse {

struct Result {
  Job job;
  ModelFacts facts;
  Seconds step_time;
  TimeRange range;
  Breakdown breakdown;
  PhaseTimes phases;
  /// For a task that generates; what unequal responses add to its time; and whether the trainer's
  /// state waits on the host meanwhile.
  std::optional<Rollout> rollout;
  Seconds tail;
  bool offloads_state = false;
  /// The measured runs that bear on it, and whether one of them is of this very plan.
  Count measured_runs = 0;
  bool is_measured = false;
  /// It was measured, if only on a trial's random tokens.
  bool was_tried = false;
  /// About how many times longer those runs make the step.
  double measured_factor = 1;
  MemoryReport memory;
  std::vector<TransferSummary> transfers;
  /// The dense peak of all devices together, against which `mfu` is measured.
  FlopsPerSecond peak;
  std::optional<DollarsPerSecond> price;
  /// The terms of that price.
  Availability availability = Availability::on_demand;
  Seconds min_term;
  /// Where every machine has a `purchase_price`.
  std::optional<Purchase> purchase;
  /// Apart from `total_time` and `cost`, which are those of the steps alone.
  std::optional<WholeRun> whole_run;
  /// Left empty by the simulator: the analysis that shows a result puts it into words.
  Notes notes;
  std::vector<std::string> runs_with;
  /// Only where a report is to draw the step.
  std::shared_ptr<const StepTrace> trace;

  /// Measured runs make it so much slower that the simulation no longer says where the time goes.
  [[nodiscard]] bool is_unexplained() const {
    return measured_factor > 1.5 && kind_of(job.workload->model) != ModelKind::layers;
  }
  [[nodiscard]] double mfu() const {
    return facts.flops_per_sample * job.workload->global_batch / (peak * step_time);
  }
  [[nodiscard]] double samples_per_second() const {
    return job.workload->global_batch / step_time.count();
  }
  [[nodiscard]] std::optional<Dollars> cost_per_step() const {
    if (!price) return std::nullopt;
    return *price * step_time;
  }
  [[nodiscard]] std::optional<Seconds> total_time() const {
    const auto steps = step_count(*job.workload);
    if (!steps) return std::nullopt;
    return step_time * *steps;
  }
  [[nodiscard]] std::optional<Dollars> cost() const {
    const auto time = total_time();
    if (!price || !time) return std::nullopt;
    return *price * *time;
  }
  [[nodiscard]] std::optional<Dollars> whole_cost() const {
    if (!price || !whole_run) return std::nullopt;
    return Rent{*price, availability, min_term}.cost_of(whole_run->time());
  }
  /// What plans are compared by: those of the whole run or, without a length, of a step.
  [[nodiscard]] Seconds time_in_all() const { return whole_run ? whole_run->time() : step_time; }
  [[nodiscard]] std::optional<Dollars> cost_in_all() const {
    return whole_run ? whole_cost() : cost_per_step();
  }
};

}  // namespace rehearse
