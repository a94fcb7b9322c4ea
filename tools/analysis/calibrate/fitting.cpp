#include "tools/analysis/calibrate/fitting.hpp"

#include <cmath>

#include <Eigen/Cholesky>

#include "models/training/simulator.hpp"
#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

using Vector = Eigen::VectorXd;

/// Each run gives an error of time, of memory, and of the verdict: how far the memory needed is on
/// the wrong side of what the device has.
constexpr Eigen::Index kErrorsPerRun = 3;
using Errors = Eigen::Matrix<double, kErrorsPerRun, 1>;

/// Wide enough to step over the kinks that a maximum leaves in the simulated time.
constexpr double kProbe = 0.03;
constexpr double kNegligibleChange = 0.005;
/// A job that is wrongly said to fit fails after it is paid for, so that this side has more margin.
constexpr double kMarginOfFitting = 0.01;
constexpr double kMarginOfOverflow = 0.08;

bool is_of_memory(std::string_view name) {
  return name.starts_with("kept.") || name.starts_with("allocator.") ||
         name.starts_with("runtime.");
}

using Timer = Seconds (Simulator::*)(const Job&) const;

/// A deep pipeline takes long to simulate, and is nearly always close to its lower bound. Slopes
/// only steer the fit, so that there they are those of the bound.
Timer timer_for_slopes(const std::optional<Job>& job, const Coefficients& coefficients) {
  constexpr Count kManyPasses = 5000;
  if (!job) return &Simulator::step_time;
  const PipelineShape shape = pipeline_shape(*job);
  if (shape.stages * shape.chunks * std::min(shape.micro_batches, 6 * shape.stages) < kManyPasses)
    return &Simulator::step_time;
  const Simulator simulator(job->workload, job->cluster, coefficients);
  return simulator.bound(*job) > 0.9 * simulator.step_time(*job) ? &Simulator::bound
                                                                 : &Simulator::step_time;
}

/// Without a timer, the error of the time stays zero.
Errors errors_of(const MeasuredRun& run, const std::optional<Job>& job,
                 const Coefficients& coefficients, Timer timer = &Simulator::step_time) {
  const Measurement& measured = run.measured();
  Errors errors = Errors::Zero();
  if (!job) {
    if (measured.time)
      errors[0] = std::log(predict_collective(run.scenario, coefficients).time / *measured.time);
    return errors;
  }
  const Simulator simulator(job->workload, job->cluster, coefficients);
  if (measured.time && timer != nullptr) {
    const std::string offset = offset_key(run.study);
    const double scale = coefficients.values().contains(offset) ? coefficients(offset) : 1;
    errors[0] = std::log((simulator.*timer)(*job) * scale / *measured.time);
  }
  const MemoryReport memory = simulator.memory(*job);
  if (measured.peak_memory)
    errors[1] = std::log(memory_as_measured(memory, measured.memory_kind) / *measured.peak_memory);
  if (memory.device.capacity) {
    const double fullness =
        std::log((memory.device.needed - memory.cache) / *memory.device.capacity);
    errors[2] = measured.fits ? std::max(0.0, fullness + kMarginOfFitting)
                              : std::min(0.0, fullness - kMarginOfOverflow);
  }
  return errors;
}

}  // namespace

Bytes memory_as_measured(const MemoryReport& memory, MemoryKind kind) {
  if (kind == MemoryKind::device) return memory.device.needed;
  return memory.peak +
         (kind == MemoryKind::reserved ? memory.parts[MemoryPart::allocator] : Bytes{});
}

/// A position holds, for each unknown, the logarithm of its value over its centre.
struct Fitter::State {
  std::vector<Weighted> runs;
  std::vector<Unknown> unknowns;
  Coefficients base;
  double outlier;
  const Host& host;
  std::vector<std::optional<Job>> jobs{};
  /// At the centres, where they owe nothing to any measurement.
  Eigen::MatrixXd central_slopes{};
  Vector central_errors{};

  [[nodiscard]] Eigen::Index size() const { return static_cast<Eigen::Index>(unknowns.size()); }

  [[nodiscard]] Coefficients::Values values_at(const Vector& at) const {
    Coefficients::Values values;
    for (Eigen::Index i = 0; i < size(); ++i) {
      const Unknown& unknown = unknowns[i];
      if (std::abs(at[i]) > 1e-4)
        values[unknown.name] =
            std::clamp(unknown.centre * std::exp(at[i]), unknown.least, unknown.most);
    }
    return values;
  }

  [[nodiscard]] Vector errors_at(const Vector& at, const Vector& weights) const {
    const Coefficients coefficients = with_profile(base, {{}, values_at(at)});
    Vector all = Vector::Zero(weights.size());
    host.for_each(runs.size(), [&](std::size_t run) {
      const Eigen::Index row = kErrorsPerRun * run;
      if (weights[row] > 0)
        all.segment<kErrorsPerRun>(row) = errors_of(*runs[run].run, jobs[run], coefficients);
    });
    return all;
  }

  [[nodiscard]] Eigen::MatrixXd slopes_at(const Vector& position) const {
    const Coefficients here = with_profile(base, {{}, values_at(position)});
    Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(kErrorsPerRun * runs.size(), size());
    host.for_each(runs.size(), [&](std::size_t run) {
      const Timer timer = timer_for_slopes(jobs[run], here);
      Coefficients probe = here;
      Coefficients::Names read;
      probe.record_into(&read);
      const Errors now = errors_of(*runs[run].run, jobs[run], probe, timer);
      probe.record_into(nullptr);
      for (Eigen::Index i = 0; i < size(); ++i) {
        const Unknown& unknown = unknowns[i];
        if (!read.contains(unknown.name)) continue;
        const double value = here(unknown.name);
        const double step = value * std::exp(kProbe) > unknown.most ? -kProbe : kProbe;
        probe.set(unknown.name, value * std::exp(step));
        const bool timed = !is_of_memory(unknown.name);
        Errors slope =
            (errors_of(*runs[run].run, jobs[run], probe, timed ? timer : nullptr) - now) / step;
        if (!timed) slope[0] = 0;
        slopes.block<kErrorsPerRun, 1>(kErrorsPerRun * run, i) = slope;
        probe.set(unknown.name, value);
      }
    });
    return slopes;
  }

  [[nodiscard]] Vector weights_without(
      const std::function<bool(const MeasuredRun&)>& left_out) const {
    Vector weights(kErrorsPerRun * runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
      weights.segment<kErrorsPerRun>(kErrorsPerRun * run)
          .setConstant(left_out(*runs[run].run) ? 0 : runs[run].weight);
    }
    return weights;
  }

  [[nodiscard]] Vector stiffness() const {
    return Vector::NullaryExpr(size(),
                               [&](Eigen::Index i) { return 1 / std::pow(unknowns[i].spread, 2); });
  }

  /// The pseudo-Huber loss: squares for small errors, and absolute values for large ones.
  [[nodiscard]] Eigen::ArrayXd softening(const Vector& its_errors) const {
    return (1 + (its_errors.array() / outlier).square()).sqrt();
  }

  [[nodiscard]] double loss(const Vector& at, const Vector& its_errors,
                            const Vector& weights) const {
    return 2 * outlier * outlier * (weights.array() * (softening(its_errors) - 1)).sum() +
           stiffness().dot(at.cwiseAbs2());
  }

  /// The best position if the errors were linear, by reweighted least squares. An unknown that
  /// leaves its range is held at the edge.
  [[nodiscard]] Vector linear_best(const Eigen::MatrixXd& slopes, const Vector& from,
                                   const Vector& its_errors, const Vector& weights,
                                   double damping) const {
    Vector at = from;
    Vector hold = Vector::Zero(size());
    for (int pass = 0; pass < 8; ++pass) {
      const Vector expected = its_errors + slopes * (at - from);
      const Vector pull = weights.array() / softening(expected);
      Eigen::MatrixXd curvature = slopes.transpose() * pull.asDiagonal() * slopes;
      curvature.diagonal() += (1 + damping) * stiffness() + hold;
      at -= curvature.ldlt().solve(slopes.transpose() * pull.cwiseProduct(expected) +
                                   stiffness().cwiseProduct(at + damping * (at - from)));
      for (Eigen::Index i = 0; i < size(); ++i) {
        const Unknown& unknown = unknowns[i];
        const double inside = std::clamp(at[i], std::log(unknown.least / unknown.centre),
                                         std::log(unknown.most / unknown.centre));
        if (inside != at[i]) hold[i] = 1e12;
        at[i] = inside;
      }
    }
    return at;
  }

  /// Returns whether it found a better position, far enough away to be worth a check.
  bool descend(const Eigen::MatrixXd& slopes, Vector& at, Vector& its_errors,
               const Vector& weights) const {
    for (const double damping : {0.3, 5.0, 50.0}) {
      const Vector next = linear_best(slopes, at, its_errors, weights, damping);
      if ((slopes * (next - at)).cwiseAbs().maxCoeff() < kNegligibleChange) return false;
      const Vector next_errors = errors_at(next, weights);
      if (loss(next, next_errors, weights) >= loss(at, its_errors, weights)) continue;
      at = next;
      its_errors = next_errors;
      return true;
    }
    return false;
  }
};

Fitter::Fitter(std::vector<Weighted> runs, std::vector<Unknown> unknowns, const Coefficients& base,
               double outlier, const Host& host)
    : state_(new State{std::move(runs), std::move(unknowns), base, outlier, host}) {
  state_->jobs.resize(state_->runs.size());
  host.for_each(state_->runs.size(), [&](std::size_t run) {
    const Scenario& scenario = state_->runs[run].run->scenario;
    if (scenario.workload) state_->jobs[run] = predict_training(scenario, base).job;
  });
  const Vector centre = Vector::Zero(state_->size());
  state_->central_slopes = state_->slopes_at(centre);
  state_->central_errors =
      state_->errors_at(centre, Vector::Ones(kErrorsPerRun * state_->runs.size()));
}

Fitter::~Fitter() = default;

Coefficients::Values Fitter::fit(int rounds) const {
  const State& state = *state_;
  const Vector weights = state.weights_without([](const MeasuredRun& /*run*/) { return false; });
  Vector at = Vector::Zero(state.size());
  Vector errors = state.central_errors;
  for (int round = 0; round < rounds; ++round) {
    const Eigen::MatrixXd slopes = round == 0 ? state.central_slopes : state.slopes_at(at);
    if (!state.descend(slopes, at, errors, weights)) break;
    state.descend(slopes, at, errors, weights);
  }
  return state.values_at(at);
}

Coefficients::Values Fitter::fit_without(const std::function<bool(const MeasuredRun&)>& left_out,
                                         int steps) const {
  const State& state = *state_;
  const Vector weights = state.weights_without(left_out);
  Vector at = Vector::Zero(state.size());
  Vector errors = (weights.array() > 0).select(state.central_errors, 0);
  for (int step = 0; step < steps && state.descend(state.central_slopes, at, errors, weights);)
    ++step;
  return state.values_at(at);
}

}  // namespace rehearse
