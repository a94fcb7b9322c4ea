#include "tools/analysis/measured/measurements.hpp"

#include <algorithm>
#include <cmath>

#include "models/training/simulator.hpp"
#include "tools/analysis/measured/regression.hpp"
#include "tools/analysis/measured/seen_run.hpp"
#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

/// Regression takes the cube of this in time. Any further runs still count for their own plans.
constexpr std::size_t kMostRegressed = 200;
constexpr int kMostRounds = 8;
/// Between a few steps and a long run of one plan, as the logarithm of an 80% range.
constexpr double kRepeatWidth = 0.03;
/// A run that is so many times off says something of its own model, and little of any other.
constexpr double kFarOff = 5;

double samples_per_device(const Job& job) {
  return static_cast<double>(job.workload->global_batch) / job.strategy.data;
}

bool is_on_cluster_of(const SeenRun& run, Job job) {
  job.strategy = run.job.strategy;
  return device_count(*run.job.cluster) == device_count(*job.cluster) &&
         run.job.workload->global_batch == job.workload->global_batch &&
         PlanFeatures(job) == run.plan;
}

class MeasuredRuns final : public Measurements {
 public:
  [[nodiscard]] std::unique_ptr<const Correction> correction_for(const Job& job) const override;

  /// A loader or a host that cannot keep up is as slow for any plan of the same model.
  [[nodiscard]] Seconds idle_per_sample(const WorkFeatures& work) const {
    Seconds sum;
    double count = 0;
    for (const SeenRun& run : runs) {
      if (!run.idle_per_sample || run.work.flops != work.flops) continue;
      sum += *run.idle_per_sample;
      ++count;
    }
    return count > 0 ? sum / count : sum;
  }

  /// The FLOPs of `kind: layers` are a guess.
  [[nodiscard]] bool may_be_far_off(const Job& job, const WorkFeatures& work) const {
    return kind_of(job.workload->model) == ModelKind::layers ||
           std::ranges::any_of(runs, [&](const SeenRun& its) {
             return its.is_far_off && its.work.flops == work.flops;
           });
  }

  std::vector<SeenRun> runs;
  ErrorRegression regression;
  /// While the regression is fitted, only the slowdown of operators applies.
  bool is_fitted = false;
};

class RunCorrection final : public Correction {
 public:
  RunCorrection(const MeasuredRuns& all, const Job& job)
      : all_(all),
        work_(job),
        may_be_far_off_(all.may_be_far_off(job, work_)),
        slowdown_(std::exp(all.regression.operator_error(work_, may_be_far_off_))),
        idle_per_sample_(all.idle_per_sample(work_)) {
    for (const SeenRun& run : all.runs) {
      if (run.work.is_same_but_for_samples(work_)) {
        same_work_.push_back(&run);
        if (run.measured.time && is_on_cluster_of(run, job))
          strategies_.push_back(run.job.strategy);
      }
      const double carried = run.residual * std::pow(correlation_of_work(run.work, work_), 0.2);
      least_ = std::min(least_, carried);
      most_ = std::max(most_, carried);
    }
  }

  [[nodiscard]] double slowdown() const override { return slowdown_; }
  [[nodiscard]] double least_factor() const override { return std::exp(least_) * (1 - 1e-9); }

  void correct(Result& result) const override {
    if (!all_.is_fitted) return;
    const SimulatedJob job(result);
    // A plan keeps its error on other samples, and where a what-if changes the hardware under the
    // same names.
    std::vector<double> repeats;
    for (const double tolerance : {1e-9, 0.01, HUGE_VAL}) {
      for (const SeenRun* run : same_work_) {
        if (run->measured.time && run->plan == job.plan && (tolerance > 1 || run->work == work_) &&
            std::abs(result.step_time / run->simulated - 1) < tolerance)
          repeats.push_back(run->residual);
      }
      result.is_measured = !repeats.empty() && tolerance < 1;
      if (!repeats.empty()) break;
    }
    result.was_tried = !repeats.empty();
    const ErrorRegression::Estimate estimate = all_.regression.plan_error(job, may_be_far_off_);
    // Never beyond what some run has shown, which also keeps the search's bounds true.
    double error = std::clamp(estimate.mean, least_, most_);
    const auto narrowed = [&](double end) {
      return std::exp(std::max(kRepeatWidth, std::log(end) * estimate.spread));
    };
    result.range = {narrowed(result.range.below), narrowed(result.range.above)};
    if (!repeats.empty()) {
      std::ranges::sort(repeats);
      error = (repeats[repeats.size() / 2] + repeats[(repeats.size() - 1) / 2]) / 2;
      if (result.is_measured)
        result.range = {std::exp(kRepeatWidth + error - repeats.front()),
                        std::exp(kRepeatWidth + repeats.back() - error)};
    }
    for (Seconds& part : result.breakdown.values) part *= std::exp(error);
    const Seconds idle = idle_per_sample_ * samples_per_device(result.job);
    result.breakdown[TimeCategory::host] += idle;
    result.step_time = result.step_time * std::exp(error) + idle;
    result.measured_factor = std::exp(error) / (1 - job.operators + job.operators / slowdown_);
    result.measured_runs = std::ssize(all_.runs);
  }

  void correct(const Job& job, MemoryReport& memory) const override {
    if (!same_work_.empty()) correct_memory(same_work_, work_, job, memory);
  }

  [[nodiscard]] bool has_own_runs() const override { return !same_work_.empty(); }
  [[nodiscard]] const std::vector<Strategy>& measured_strategies() const override {
    return strategies_;
  }

 private:
  const MeasuredRuns& all_;
  WorkFeatures work_;
  bool may_be_far_off_;
  double slowdown_;
  Seconds idle_per_sample_;
  std::vector<const SeenRun*> same_work_;
  std::vector<Strategy> strategies_;
  double least_ = 0;
  double most_ = 0;
};

std::unique_ptr<const Correction> MeasuredRuns::correction_for(const Job& job) const {
  const auto is_alike = [&](const SeenRun& run) {
    return kind_of(*run.job.cluster) == kind_of(*job.cluster);
  };
  if (std::ranges::none_of(runs, is_alike)) return nullptr;
  return std::make_unique<RunCorrection>(*this, job);
}

SeenRun seen_run(const MeasuredRun& run, const Coefficients& coefficients) {
  const Result result = predict_training(run.scenario, coefficients);
  SeenRun seen{result.job, run.measured(), WorkFeatures(result.job), PlanFeatures(result.job),
               result.memory.held()};
  if (const auto time = seen.measured.time)
    seen.is_far_off =
        std::abs(std::log((*time - seen.measured.idle.value_or(Seconds{})) / result.step_time)) >
        std::log(kFarOff);
  if (const auto idle = seen.measured.idle) {
    const Seconds expected =
        result.breakdown[TimeCategory::host] + result.breakdown[TimeCategory::input];
    seen.idle_per_sample = std::max(Seconds{}, *idle - expected) / samples_per_device(result.job);
  }
  return seen;
}

/// Simulates each timed run with its operators slowed as the regression has them so far.
std::vector<ErrorRegression::Point> points_of(const std::shared_ptr<MeasuredRuns>& all,
                                              Coefficients coefficients, const Host& host) {
  coefficients.set_measurements(all, true);
  std::vector<SeenRun*> timed;
  for (SeenRun& run : all->runs) {
    if (run.measured.time) timed.push_back(&run);
  }
  std::vector<std::optional<Result>> results(timed.size());
  host.for_each(timed.size(), [&](std::size_t index) {
    const Job& job = timed[index]->job;
    results[index] = Simulator(job.workload, job.cluster, coefficients).simulate(job);
  });
  std::vector<ErrorRegression::Point> points;
  const std::size_t stride = timed.size() / (kMostRegressed + 1) + 1;
  for (std::size_t index = 0; index < timed.size(); ++index) {
    SeenRun& run = *timed[index];
    const Seconds time = *run.measured.time;
    const Seconds busy = time - all->idle_per_sample(run.work) * samples_per_device(run.job);
    run.simulated = results[index]->step_time;
    run.residual = std::log(std::max(busy, time / 100) / run.simulated);
    if (index % stride == 0)
      points.push_back(
          {SimulatedJob(*results[index]), all->may_be_far_off(run.job, run.work), run.residual});
  }
  return points;
}

}  // namespace

std::shared_ptr<const Measurements> measurements_of(const RunList& runs,
                                                    const Coefficients& coefficients,
                                                    const Host& host) {
  RunList training = runs;
  std::erase_if(training, [](const MeasuredRun* run) { return !run->scenario.workload; });
  if (training.empty()) return nullptr;
  const auto all = std::make_shared<MeasuredRuns>();
  std::vector<std::optional<SeenRun>> seen(training.size());
  host.for_each(training.size(),
                [&](std::size_t index) { seen[index] = seen_run(*training[index], coefficients); });
  for (std::optional<SeenRun>& its : seen) all->runs.push_back(std::move(*its));
  // A step's time is not linear in that of its operators.
  for (int round = 1;
       all->regression.refit(points_of(all, coefficients, host), round < kMostRounds);)
    ++round;
  all->is_fitted = true;
  return all;
}

}  // namespace rehearse
