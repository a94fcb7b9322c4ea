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

/// Interruptions come at random, and each takes the job back to its last checkpoint (Daly, Future
/// Generation Computer Systems 22, 2006). Nothing where the workload has no length.
std::optional<WholeRun> whole_run_of(const Job& job, const ModelFacts& facts, Seconds step_time);

/// The steps between the checkpoints of that run or, without a length, of a long one.
Count steps_per_checkpoint(const Job& job, const ModelFacts& facts, Seconds step_time);

}  // namespace rehearse
