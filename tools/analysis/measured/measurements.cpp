#include "tools/analysis/measured/measurements.hpp"

#include <algorithm>
#include <cmath>

#include "models/training/simulator.hpp"
#include "tools/analysis/measured/regression.hpp"
#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

/// Regression takes the cube of this in time. Any further runs still count for their own plans.
constexpr std::size_t kMostRegressed = 200;
constexpr int kMostRounds = 8;
/// Between a few steps and a long run of one plan, as the logarithm of an 80% range.
constexpr double kRepeatWidth = 0.03;
/// What a plan that has run must leave free, since its memory varies from step to step.
constexpr double kMeasuredHeadroom = 0.03;

struct SeenRun {
  Job job;
  Measurement measured;
  JobFeatures work;
  JobFeatures plan;
  /// By the coefficients alone.
  Bytes held;
  /// What it idled for each sample of a device, beyond the prediction.
  std::optional<Seconds> idle_per_sample{};
  /// With the operators slowed.
  Seconds simulated{};
  /// The logarithm of its time over that.
  double residual = 0;
};

double samples_per_device(const Job& job) {
  return static_cast<double>(job.workload->global_batch) / job.strategy.data;
}

bool has_guessed_flops(const Job& job) { return kind_of(job.workload->model) == ModelKind::layers; }

class MeasuredRuns final : public Measurements {
 public:
  [[nodiscard]] std::unique_ptr<const Correction> correction_for(const Job& job) const override;

  /// A loader or a host that cannot keep up is as slow for any plan of the same model.
  [[nodiscard]] Seconds idle_per_sample(const JobFeatures& work) const {
    Seconds sum;
    double count = 0;
    for (const SeenRun& run : runs) {
      if (!run.idle_per_sample || run.work.back() != work.back()) continue;
      sum += *run.idle_per_sample;
      ++count;
    }
    return count > 0 ? sum / count : sum;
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
        work_(features_of_work(job)),
        slowdown_(std::exp(all.regression.operator_error(work_, has_guessed_flops(job)))),
        idle_per_sample_(all.idle_per_sample(work_)) {
    for (const SeenRun& run : all.runs) {
      if (run.work == work_) same_work_.push_back(&run);
      const double reach = run.residual * std::pow(correlation_of_work(run.work, work_), 0.2);
      least_ = std::min(least_, reach);
      most_ = std::max(most_, reach);
    }
  }

  [[nodiscard]] double slowdown() const override { return slowdown_; }
  [[nodiscard]] double least_factor() const override { return std::exp(least_) * (1 - 1e-9); }

  void correct(Result& result) const override {
    if (!all_.is_fitted) return;
    const SimulatedJob job(result);
    // A what-if may change the hardware under the same names, and then keeps the plan's error.
    std::vector<double> repeats;
    for (const double tolerance : {1e-9, 0.01, HUGE_VAL}) {
      for (const SeenRun* run : same_work_) {
        if (run->measured.time && run->plan == job.plan &&
            std::abs(result.step_time / run->simulated - 1) < tolerance)
          repeats.push_back(run->residual);
      }
      result.is_measured = !repeats.empty() && tolerance < 1;
      if (!repeats.empty()) break;
    }
    const ErrorRegression::Estimate estimate =
        all_.regression.plan_error(job, has_guessed_flops(result.job));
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
    result.measured_runs = std::ssize(all_.runs);
  }

  void correct(const Job& job, MemoryReport& memory) const override {
    if (same_work_.empty()) return;
    const JobFeatures plan = features_of_plan(job);
    const SeenRun* finished = nullptr;
    for (const SeenRun* run : same_work_) {
      if (run->measured.fits) {
        if (run->plan == plan && (finished == nullptr || run->measured.peak_memory)) finished = run;
        continue;
      }
      // No plan needs less with a larger micro-batch, or with more of them.
      if (std::equal(plan.begin(), plan.end() - 2, run->plan.begin()) &&
          job.strategy.micro_batch >= run->job.strategy.micro_batch &&
          memory.held() >= run->held * 0.99)
        memory.did_fit = false;
      if (run->plan == plan) memory.did_fit = false;
      memory.is_beyond_failure = memory.is_beyond_failure || memory.held() >= run->held;
    }
    if (finished != nullptr && !memory.did_fit)
      return take_measured(finished->measured, job, memory);
    memory.has_margin = memory.has_margin && !memory.is_beyond_failure;
  }

 private:
  static void take_measured(const Measurement& measured, const Job& job, MemoryReport& memory) {
    memory.did_fit = true;
    memory.is_beyond_failure = false;
    if (!measured.peak_memory) return;
    const Bytes overhead = memory_as_measured(memory, measured.memory_kind) - memory.peak;
    const double scale = std::max(Bytes{}, *measured.peak_memory - overhead) / memory.peak;
    for (const MemoryPart part : all_of<MemoryPart>()) {
      if (part < MemoryPart::allocator) memory.parts[part] *= scale;
    }
    memory.device.needed += memory.peak * (scale - 1);
    memory.peak *= scale;
    memory.error = memory.error_below = memory.held() * kMeasuredHeadroom;
    const double headroom = job.workload->memory_headroom.value_or(kMeasuredHeadroom);
    memory.has_margin =
        !memory.device.capacity || memory.held() <= *memory.device.capacity * (1 - headroom);
  }

  const MeasuredRuns& all_;
  JobFeatures work_;
  double slowdown_;
  Seconds idle_per_sample_;
  std::vector<const SeenRun*> same_work_;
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
  SeenRun seen{result.job, run.measured(), features_of_work(result.job),
               features_of_plan(result.job), result.memory.held()};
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
      points.push_back({SimulatedJob(*results[index]), has_guessed_flops(run.job), run.residual});
  }
  return points;
}

}  // namespace

Bytes memory_as_measured(const MemoryReport& memory, MemoryKind kind) {
  if (kind == MemoryKind::device) return memory.device.needed;
  return memory.peak +
         (kind == MemoryKind::reserved ? memory.parts[MemoryPart::allocator] : Bytes{});
}

std::shared_ptr<const Measurements> measurements_of(const RunList& runs,
                                                    const Coefficients& coefficients,
                                                    const Host& host) {
  RunList training = runs;
  std::erase_if(training, [](const MeasuredRun* run) { return !run->scenario.workload; });
  if (training.empty()) return nullptr;
  const auto all = std::make_shared<MeasuredRuns>();
  all->runs.resize(training.size());
  host.for_each(training.size(), [&](std::size_t index) {
    all->runs[index] = seen_run(*training[index], coefficients);
  });
  // A step's time is not linear in that of its operators.
  for (int round = 1;
       all->regression.refit(points_of(all, coefficients, host), round < kMostRounds);)
    ++round;
  all->is_fitted = true;
  return all;
}

}  // namespace rehearse
