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

}  // namespace

std::optional<WholeRun> whole_run_of(const Job& job, const ModelFacts& facts, Seconds step_time) {
  const std::optional<double> steps = step_count(*job.workload);
  if (!steps) return std::nullopt;
  const Overheads& given = job.workload->overheads;
  const Cluster& cluster = *job.cluster;

  const Count servers = cluster.servers && !cluster.servers->colocated ? cluster.servers->nodes : 0;
  const Count rented = servers + (cluster.torus ? cluster.torus->slices : node_count(cluster));
  const double failures_an_hour = (device_count(cluster) + servers) * (kHour / given.device_mtbf);
  const double preemptions_an_hour =
      cluster.pricing == Pricing::spot ? rented * (kHour / given.spot_lifetime) : 0;
  const Seconds mtbf = kHour / (failures_an_hour + preemptions_an_hour);

  WholeRun run;
  run.steps = step_time * *steps;
  run.startup = given.startup;
  run.evaluation = evaluation_time(job, *steps, step_time);
  const StateWidths widths = state_widths(job);
  run.checkpoint_size = (widths.weight + widths.optimizer) * facts.trainable_parameters;
  const Seconds save =
      run.checkpoint_size / given.checkpoint_bandwidth.value_or(std::min(
                                kSaveRateOfNode * node_count(cluster), kSaveRateOfStorage));
  // The last checkpoint is the trained model, and none can come within a step.
  const double wanted =
      given.steps_per_checkpoint
          ? std::ceil(*steps / *given.steps_per_checkpoint)
          : std::round(run.steps / given.checkpoint_interval.value_or(best_interval(save, mtbf)));
  const double saves = std::clamp(wanted, 1.0, *steps);
  run.checkpoint_interval = run.steps / saves;
  run.checkpoints = save * saves;

  // Past this exponent the job never ends in any case, and the cap keeps its figures finite.
  constexpr double kHopeless = 30;
  const Seconds work = run.steps + run.evaluation;
  run.interruptions = saves * std::exp(std::min(given.restart / mtbf, kHopeless)) *
                      std::expm1(std::min((work / saves + save) / mtbf, kHopeless));
  const Seconds lost = std::max(Seconds{}, mtbf * run.interruptions - work - run.checkpoints);
  run.preemptions = lost * (preemptions_an_hour / (failures_an_hour + preemptions_an_hour));
  run.failures = lost - run.preemptions;
  return run;
}

}  // namespace rehearse
