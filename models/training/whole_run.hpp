#pragma once

#include "models/training/job/job.hpp"
#include "models/workload/model_facts.hpp"

namespace rehearse {

/// The expected time of a run, by what it goes on.
struct WholeRun {
  Seconds steps;
  Seconds startup;
  Seconds checkpoints;
  Seconds evaluation;
  /// Restarts, and the work that is done again.
  Seconds failures;
  Seconds preemptions;

  Bytes checkpoint_size;
  Seconds checkpoint_interval;
  double interruptions = 0;

  [[nodiscard]] Seconds time() const {
    return steps + startup + checkpoints + evaluation + failures + preemptions;
  }
};

/// A job's run at any step time. Interruptions come at random, and each takes the job back to its
/// last checkpoint (Daly, Future Generation Computer Systems 22, 2006).
class RunModel {
 public:
  /// It refers to the job's workload.
  RunModel(const Job& job, const ModelFacts& facts);

  /// Nothing where the workload has no length.
  [[nodiscard]] std::optional<WholeRun> at(Seconds step_time) const;
  /// The steps between the checkpoints of that run or, without a length, of a long one.
  [[nodiscard]] Count steps_per_checkpoint(Seconds step_time) const;

 private:
  [[nodiscard]] double saves_at(Seconds step_time) const;

  const Overheads* given_;
  std::optional<double> steps_;
  /// In steps.
  double evaluation_ = 0;
  Bytes size_;
  Seconds save_;
  Seconds mtbf_;
  Seconds interval_;
  double preempted_share_ = 0;
  /// By which interruptions during a restart add to their number.
  double restart_factor_ = 1;
};

inline std::optional<WholeRun> whole_run_of(const Job& job, const ModelFacts& facts,
                                            Seconds step_time) {
  return RunModel(job, facts).at(step_time);
}

}  // namespace rehearse
