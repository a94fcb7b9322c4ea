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
double evaluation_steps(const Job& job, double steps) {
  const Workload& workload = *job.workload;
  const Overheads& given = workload.overheads;
  if (!given.steps_per_evaluation || !given.evaluation_samples) return {};
  const int passes = (workload.finetune.method == FinetuneMethod::full ? 3 : 2) +
                     (job.strategy.recompute == Recompute::full ? 1 : 0);
  const double batches = std::floor(steps / *given.steps_per_evaluation) *
                         *given.evaluation_samples / workload.global_batch;
  return batches / passes;
}

/// Past this exponent the job never ends in any case, and the cap keeps its figures finite.
constexpr double kHopeless = 30;

}  // namespace

RunModel::RunModel(const Job& job, const ModelFacts& facts)
    : given_(&job.workload->overheads),
      steps_(step_count(*job.workload)),
      evaluation_(evaluation_steps(job, steps_.value_or(0))) {
  const Cluster& cluster = *job.cluster;
  const Count servers = cluster.servers && !cluster.servers->colocated ? cluster.servers->nodes : 0;
  const Count rented = servers + (cluster.torus ? cluster.torus->slices : node_count(cluster));
  const double failures_an_hour = (device_count(cluster) + servers) * (kHour / given_->device_mtbf);
  const double preemptions_an_hour =
      cluster.pricing == Pricing::spot ? rented * (kHour / given_->spot_lifetime) : 0;
  mtbf_ = kHour / (failures_an_hour + preemptions_an_hour);
  preempted_share_ = preemptions_an_hour / (failures_an_hour + preemptions_an_hour);
  restart_factor_ = std::exp(std::min(given_->restart / mtbf_, kHopeless));
  const StateWidths widths = state_widths(job);
  size_ = (widths.weight + widths.optimizer) * facts.trainable_parameters *
          (!trains(*job.workload)            ? 0
           : job.workload->task == Task::ppo ? 2
                                             : 1);
  save_ = size_ / given_->checkpoint_bandwidth.value_or(
                      std::min(kSaveRateOfNode * node_count(cluster), kSaveRateOfStorage));
  // A job also dies of its own faults and of time limits, which no failure rate counts. So it
  // saves at least every two hours, unless that would take over a fiftieth of its time.
  interval_ = given_->checkpoint_interval.value_or(
      std::min(best_interval(save_, mtbf_), std::max(2 * kHour, 50 * save_)));
}

/// The last checkpoint is the trained model, and none can come within a step.
double RunModel::saves_at(Seconds step_time) const {
  const double wanted = given_->steps_per_checkpoint
                            ? std::ceil(*steps_ / *given_->steps_per_checkpoint)
                            : std::ceil(step_time * *steps_ / interval_);
  return std::clamp(wanted, 1.0, *steps_);
}

Count RunModel::steps_per_checkpoint(Seconds step_time) const {
  if (given_->steps_per_checkpoint) return *given_->steps_per_checkpoint;
  const double between = steps_ ? *steps_ / saves_at(step_time) : interval_ / step_time;
  return std::llround(std::clamp(std::ceil(between), 1.0, 1e15));
}

std::optional<WholeRun> RunModel::at(Seconds step_time) const {
  if (!steps_) return std::nullopt;
  WholeRun run;
  run.steps = step_time * *steps_;
  run.startup = given_->startup;
  run.evaluation = step_time * evaluation_;
  run.checkpoint_size = size_;
  const double saves = saves_at(step_time);
  run.checkpoint_interval = run.steps / saves;
  run.checkpoints = save_ * saves;

  const Seconds work = run.steps + run.evaluation;
  run.interruptions =
      saves * restart_factor_ * std::expm1(std::min((work / saves + save_) / mtbf_, kHopeless));
  const Seconds lost = std::max(Seconds{}, mtbf_ * run.interruptions - work - run.checkpoints);
  run.preemptions = lost * preempted_share_;
  run.failures = lost - run.preemptions;
  return run;
}

}  // namespace rehearse
