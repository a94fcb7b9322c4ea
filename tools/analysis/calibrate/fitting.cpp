#include "tools/analysis/calibrate/fitting.hpp"

#include <cmath>
#include <random>

#include <Eigen/Cholesky>
#include <Eigen/SparseCore>
#include <boost/random/normal_distribution.hpp>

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
/// A run tells of a coefficient if doubling that changes the run by about 1%.
constexpr double kTellingSlope = 0.015;
constexpr std::size_t kMostShareFolds = 8;
/// The scatter that a calibration leaves counts against it as much as this many runs.
constexpr double kScatterRuns = 3;
constexpr double kHeld = 1e12;
constexpr double kNegligibleChange = 0.005;
/// A job that is wrongly said to fit fails after it is paid for, so that this side has more margin.
constexpr double kMarginOfFitting = 0.01;
constexpr double kMarginOfOverflow = 0.08;
/// A real run that is far too large saved memory in a way that it does not state, and pulls no
/// more.
constexpr double kMostExcess = 0.1;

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
                 const Coefficients& coefficients, Timer timer) {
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
    const double scale = coefficients.find(offset) ? coefficients(offset) : 1;
    errors[0] = std::log((simulator.*timer)(*job) * scale / *measured.time);
  }
  const MemoryReport memory = simulator.memory(*job);
  if (measured.peak_memory)
    errors[1] = std::log(memory_as_measured(memory, measured.memory_kind) / *measured.peak_memory);
  if (memory.device.capacity) {
    const double fullness =
        std::log((memory.device.needed - memory.cache) / *memory.device.capacity);
    errors[2] = measured.fits ? std::clamp(fullness + kMarginOfFitting, 0.0, kMostExcess)
                              : std::min(0.0, fullness - kMarginOfOverflow);
  }
  return errors;
}

}  // namespace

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
  /// Where the priors pull.
  Vector pulled_to{};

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
        all.segment<kErrorsPerRun>(row) =
            errors_of(*runs[run].run, jobs[run], coefficients,
                      runs[run].fits_step_time ? &Simulator::step_time : nullptr);
    });
    return all;
  }

  [[nodiscard]] Eigen::MatrixXd slopes_at(const Vector& position) const {
    const Coefficients here = with_profile(base, {{}, values_at(position)});
    Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(kErrorsPerRun * runs.size(), size());
    host.for_each(runs.size(), [&](std::size_t run) {
      const Timer timer = runs[run].fits_step_time ? timer_for_slopes(jobs[run], here) : nullptr;
      Coefficients probe = here;
      Coefficients::Names read;
      probe.record_into(&read);
      const Errors now = errors_of(*runs[run].run, jobs[run], probe, timer);
      probe.record_into(nullptr);
      for (Eigen::Index i = 0; i < size(); ++i) {
        const Unknown& unknown = unknowns[i];
        if (!read.contains(unknown.name) ||
            (jobs[run] && timer == nullptr && !is_of_memory(unknown.name)))
          continue;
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

  [[nodiscard]] Vector stiffness(const Vector& position) const {
    const Vector at = position - pulled_to;
    return Vector::NullaryExpr(size(), [&](Eigen::Index i) {
      return 1 /
             (std::pow(unknowns[i].spread, 2) + (unknowns[i].has_outliers ? at[i] * at[i] / 2 : 0));
    });
  }

  [[nodiscard]] double prior_loss(const Vector& at) const {
    double sum = 0;
    for (Eigen::Index i = 0; i < size(); ++i) {
      const double square = std::pow((at[i] - pulled_to[i]) / unknowns[i].spread, 2);
      sum += unknowns[i].has_outliers ? 2 * std::log1p(square / 2) : square;
    }
    return sum;
  }

  /// The sources of the runs in use that depend on an unknown.
  [[nodiscard]] Count sources_of(Eigen::Index unknown, const Vector& weights) const {
    std::set<std::size_t> sources;
    for (Eigen::Index row = 0; row < weights.size(); ++row) {
      if (weights[row] > 0 && std::abs(central_slopes(row, unknown)) > kTellingSlope)
        sources.insert(runs[row / kErrorsPerRun].source);
    }
    return std::ssize(sources);
  }

  [[nodiscard]] Vector holds(const Vector& weights) const {
    return Vector::NullaryExpr(size(), [&](Eigen::Index i) {
      return unknowns[i].least_sources > 0 && sources_of(i, weights) < unknowns[i].least_sources
                 ? kHeld
                 : 0;
    });
  }

  /// The pseudo-Huber loss: squares for small errors, and absolute values for large ones.
  [[nodiscard]] Eigen::ArrayXd softening(const Vector& its_errors) const {
    return (1 + (its_errors.array() / outlier).square()).sqrt();
  }

  [[nodiscard]] double loss(const Vector& at, const Vector& its_errors,
                            const Vector& weights) const {
    return 2 * outlier * outlier * (weights.array() * (softening(its_errors) - 1)).sum() +
           prior_loss(at);
  }

  /// The best position if the errors were linear, by reweighted least squares. An unknown that
  /// leaves its range is held at the edge.
  [[nodiscard]] Vector linear_best(const Eigen::MatrixXd& all_slopes, const Vector& from,
                                   const Vector& its_errors, const Vector& weights,
                                   double damping) const {
    // A run depends on few of the unknowns.
    const Eigen::SparseMatrix<double> slopes = all_slopes.sparseView();
    Vector at = from;
    Vector hold = holds(weights);
    for (int pass = 0; pass < 8; ++pass) {
      const Vector expected = its_errors + slopes * (at - from);
      const Vector pull = weights.array() / softening(expected);
      const Eigen::SparseMatrix<double> pulled = pull.asDiagonal() * slopes;
      Eigen::MatrixXd curvature = slopes.transpose() * pulled;
      curvature.diagonal() += (1 + damping) * stiffness(at) + hold;
      at -= curvature.ldlt().solve(
          slopes.transpose() * pull.cwiseProduct(expected) +
          stiffness(at).cwiseProduct(at - pulled_to + damping * (at - from)));
      for (Eigen::Index i = 0; i < size(); ++i) {
        const Unknown& unknown = unknowns[i];
        const double inside = std::clamp(at[i], std::log(unknown.least / unknown.centre),
                                         std::log(unknown.most / unknown.centre));
        if (inside != at[i]) hold[i] = kHeld;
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

  [[nodiscard]] Vector best_by_central_slopes(const Vector& weights, int steps) const {
    Vector at = pulled_to;
    Vector errors = (weights.array() > 0).select(central_errors + central_slopes * at, 0);
    for (int step = 0; step < steps && descend(central_slopes, at, errors, weights);) ++step;
    return at;
  }

  /// The share of a fit's move that predicts runs best when they are left out, by its slopes.
  [[nodiscard]] double supported_share(const Vector& weights) const {
    std::vector<Eigen::Index> timed;
    for (Eigen::Index row = 0; row < weights.size(); row += kErrorsPerRun) {
      if (weights[row] > 0 && central_errors[row] != 0) timed.push_back(row);
    }
    if (timed.size() < 2) return 1;
    const std::size_t folds = std::min(timed.size(), kMostShareFolds);
    Vector errors(timed.size());
    Vector moves(timed.size());
    for (std::size_t fold = 0; fold < folds; ++fold) {
      Vector kept = weights;
      for (std::size_t i = fold; i < timed.size(); i += folds)
        kept.segment<kErrorsPerRun>(timed[i]).setZero();
      const Vector at = linear_best(central_slopes, Vector::Zero(size()), central_errors, kept, 0);
      for (std::size_t i = fold; i < timed.size(); i += folds) {
        errors[static_cast<Eigen::Index>(i)] = central_errors[timed[i]];
        moves[static_cast<Eigen::Index>(i)] = central_slopes.row(timed[i]).dot(at);
      }
    }
    // The least-squares share, drawn towards none by the scatter that it leaves.
    const Vector pull = 1 / softening(errors + moves);
    const double scatter = pull.dot((errors + moves).cwiseAbs2()) / pull.sum();
    const double reach = pull.dot(moves.cwiseAbs2()) + kScatterRuns * scatter * pull.mean();
    return reach > 0 ? std::clamp(-pull.dot(errors.cwiseProduct(moves)) / reach, 0.0, 1.0) : 1;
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
  state_->pulled_to = centre;
  state_->central_slopes = state_->slopes_at(centre);
  state_->central_errors =
      state_->errors_at(centre, Vector::Ones(kErrorsPerRun * state_->runs.size()));
}

Fitter::~Fitter() = default;

std::vector<std::string> Fitter::held_at_centre() const {
  const Vector all = Vector::Ones(state_->central_errors.size());
  std::vector<std::string> names;
  for (Eigen::Index i = 0; i < state_->size(); ++i) {
    if (state_->sources_of(i, all) < state_->unknowns[i].least_sources)
      names.push_back(state_->unknowns[i].name);
  }
  return names;
}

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
                                         int steps, const std::string& seed) const {
  State shaken = *state_;
  const Vector kept = shaken.weights_without(left_out);
  const Vector all = shaken.weights_without([](const MeasuredRun& /*run*/) { return false; });
  // Unlike the standard library's, Boost's draws are the same on every machine.
  std::seed_seq letters(seed.begin(), seed.end());
  std::mt19937_64 random(letters);
  boost::random::normal_distribution<> normal;
  for (Eigen::Index i = 0; i < shaken.size(); ++i) {
    const Unknown& unknown = shaken.unknowns[i];
    const Vector told = shaken.central_slopes.col(i).cwiseAbs2();
    const double draw = normal(random);
    if (unknown.least_sources == 0 || told.dot(all) == 0) continue;
    const double share = std::max(0.0, 1 - told.dot(kept) / told.dot(all));
    shaken.pulled_to[i] = std::clamp(draw * unknown.spread * std::sqrt(share),
                                     std::log(unknown.least / unknown.centre),
                                     std::log(unknown.most / unknown.centre));
  }
  return shaken.values_at(shaken.best_by_central_slopes(kept, steps));
}

Coefficients::Values Fitter::fit_cautiously(const std::function<bool(const MeasuredRun&)>& left_out,
                                            int steps) const {
  const Vector weights = state_->weights_without(left_out);
  Vector at = state_->best_by_central_slopes(weights, steps);
  const double share = state_->supported_share(weights);
  for (Eigen::Index i = 0; i < at.size(); ++i) {
    if (!is_of_memory(state_->unknowns[i].name)) at[i] *= share;
  }
  return state_->values_at(at);
}

}  // namespace rehearse
