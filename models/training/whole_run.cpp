#include "models/training/whole_run.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {
namespace {

/// BLOOM's 48 nodes saved 2.3 TB in 40 s.
constexpr BytesPerSecond kSaveRateOfNode = 1.2 * kGigabytePerSecond;
constexpr BytesPerSecond kSaveRateOfStorage = 60 * kGigabytePerSecond;

/// Daly's estimate of the work between checkpoints that wastes least.
Seconds best_interval(Seconds save, Seconds mtbf) {
  if (save >= 2 * mtbf) return mtbf;
  const double root = std::sqrt(save / mtbf / 2);
  return 2 * mtbf * root * (1 + root / 3 + root * root / 9) - save;
}

/// Evaluation runs forward passes only. A backward pass takes two of them, or one where the weights
/// are frozen, and full recomputation one more.
Seconds evaluation_time(const Job& job, double steps, Seconds step_time) {
  const Workload& workload = *job.workload;
  const Overheads& given = workload.overheads;
  if (!given.steps_per_evaluation || !given.evaluation_samples) return {};
  const int passes = (workload.finetune.method == FinetuneMethod::full ? 3 : 2) +
                     (job.strategy.recompute == Recompute::full ? 1 : 0);
  const double batches = std::floor(steps / *given.steps_per_evaluation) *
                         *given.evaluation_samples / workload.global_batch;
  return step_time * (batches / passes);
}

/// What saving a job's state takes, and how often the job is interrupted.
struct Checkpointing {
  Checkpointing(const Job& job, const ModelFacts& facts) : given(job.workload->overheads) {
    const Cluster& cluster = *job.cluster;
    const Count servers =
        cluster.servers && !cluster.servers->colocated ? cluster.servers->nodes : 0;
    const Count rented = servers + (cluster.torus ? cluster.torus->slices : node_count(cluster));
    const double failures_an_hour = (device_count(cluster) + servers) * (kHour / given.device_mtbf);
    const double preemptions_an_hour =
        cluster.pricing == Pricing::spot ? rented * (kHour / given.spot_lifetime) : 0;
    mtbf = kHour / (failures_an_hour + preemptions_an_hour);
    preempted_share = preemptions_an_hour / (failures_an_hour + preemptions_an_hour);
    const StateWidths widths = state_widths(job);
    size = (widths.weight + widths.optimizer) * facts.trainable_parameters *
           (!trains(*job.workload)            ? 0
            : job.workload->task == Task::ppo ? 2
                                              : 1);
    save = size / given.checkpoint_bandwidth.value_or(
                      std::min(kSaveRateOfNode * node_count(cluster), kSaveRateOfStorage));
  }

  [[nodiscard]] Seconds interval() const {
    // A job also dies of its own faults and of time limits, which no failure rate counts. So it
    // saves at least every two hours, unless that would take over a fiftieth of its time.
    return given.checkpoint_interval.value_or(
        std::min(best_interval(save, mtbf), std::max(2 * kHour, 50 * save)));
  }

  /// The last checkpoint is the trained model, and none can come within a step.
  [[nodiscard]] double saves_in(double steps, Seconds step_time) const {
    const double wanted = given.steps_per_checkpoint
                              ? std::ceil(steps / *given.steps_per_checkpoint)
                              : std::round(step_time * steps / interval());
    return std::clamp(wanted, 1.0, steps);
  }

  const Overheads& given;
  Bytes size;
  Seconds save;
  Seconds mtbf;
  double preempted_share = 0;
};

}  // namespace

Count steps_per_checkpoint(const Job& job, const ModelFacts& facts, Seconds step_time) {
  if (const auto& given = job.workload->overheads.steps_per_checkpoint) return *given;
  const Checkpointing checkpointing(job, facts);
  const std::optional<double> steps = step_count(*job.workload);
  const double between = steps ? *steps / checkpointing.saves_in(*steps, step_time)
                               : checkpointing.interval() / step_time;
  return std::llround(std::clamp(std::ceil(between), 1.0, 1e15));
}

std::optional<WholeRun> whole_run_of(const Job& job, const ModelFacts& facts, Seconds step_time) {
  const std::optional<double> steps = step_count(*job.workload);
  if (!steps) return std::nullopt;
  const Overheads& given = job.workload->overheads;
  const Checkpointing checkpointing(job, facts);
  const Seconds save = checkpointing.save;
  const Seconds mtbf = checkpointing.mtbf;

  WholeRun run;
  run.steps = step_time * *steps;
  run.startup = given.startup;
  run.evaluation = evaluation_time(job, *steps, step_time);
  run.checkpoint_size = checkpointing.size;
  const double saves = checkpointing.saves_in(*steps, step_time);
  run.checkpoint_interval = run.steps / saves;
  run.checkpoints = save * saves;

  // Past this exponent the job never ends in any case, and the cap keeps its figures finite.
  constexpr double kHopeless = 30;
  const Seconds work = run.steps + run.evaluation;
  run.interruptions = saves * std::exp(std::min(given.restart / mtbf, kHopeless)) *
                      std::expm1(std::min((work / saves + save) / mtbf, kHopeless));
  const Seconds lost = std::max(Seconds{}, mtbf * run.interruptions - work - run.checkpoints);
  run.preemptions = lost * checkpointing.preempted_share;
  run.failures = lost - run.preemptions;
  return run;
}

}  // namespace rehearse
