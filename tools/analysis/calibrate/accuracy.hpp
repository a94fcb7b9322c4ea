#pragma once

#include <optional>

#include "tools/analysis/calibrate/fitting.hpp"

namespace rehearse {

/// A measured run beside its prediction.
struct Comparison {
  const MeasuredRun* run = nullptr;
  Seconds time;
  /// Of a training run only.
  TimeRange range{};
  double doubt = 1;
  Fit fit = Fit::safe;
  Bytes memory;
  PhaseTimes phases{};

  [[nodiscard]] bool fits() const { return fit != Fit::too_big; }

  [[nodiscard]] bool is_collective() const { return run->scenario.collective.has_value(); }
  /// Predicted over measured, less one.
  [[nodiscard]] std::optional<double> time_error() const {
    if (!run->measured().time) return std::nullopt;
    return time / *run->measured().time - 1;
  }
};

std::vector<Comparison> compare_runs(const RunList& runs, const Coefficients& coefficients,
                                     const Host& host);

/// Shares of the runs that ran out of memory, and of those that did not.
struct Verdicts {
  std::optional<double> called_safe;
  std::optional<double> called_fitting;
  std::optional<double> not_called_safe;
  std::optional<double> called_too_large;
};

/// Errors are fractions, and each is absent where no run measures it.
struct Accuracy {
  std::string study;
  Count runs = 0;
  /// Of step times.
  Count timed = 0;
  std::optional<double> median;
  std::optional<double> p90;
  /// The median of the signed errors.
  std::optional<double> bias;
  std::optional<double> in_range;
  /// How much slower than the best the plan ranked first is, in the mean over sweeps.
  Count sweeps = 0;
  std::optional<double> regret;
  Count out_of_memory = 0;
  Verdicts verdicts;
  std::optional<double> memory;
  /// Median errors of collectives from 16 MiB, and below.
  std::optional<double> large_collectives;
  std::optional<double> small_collectives;

  /// Of several studies together: how many, their verdicts with each weighed alike, and the largest
  /// median among those with ten step times or more.
  Count studies = 1;
  Verdicts verdicts_by_study{};
  std::optional<double> worst_study{};
};

struct AccuracyReport {
  std::vector<Comparison> comparisons;
  std::vector<Accuracy> studies;
  /// Errors are medians over studies, `in_range` is their mean, and the rest pool all runs.
  Accuracy overall;
  /// The same for each kind of work that the runs have.
  std::vector<Accuracy> kinds;
};

AccuracyReport assess(std::vector<Comparison> comparisons);

/// Interpolates between neighbours.
std::optional<double> quantile(std::vector<double> values, double share);

/// In the order of their first runs.
std::vector<RunList> by_study(const RunList& runs);

}  // namespace rehearse
