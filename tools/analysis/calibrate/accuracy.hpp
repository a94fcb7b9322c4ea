#pragma once

#include <optional>

#include "tools/analysis/calibrate/fitting.hpp"

namespace rehearse {

/// A measured run beside its prediction.
struct Comparison {
  const MeasuredRun* run = nullptr;
  Seconds time;
  /// Of a training run only.
  double range_factor = 1;
  double doubt = 1;
  bool fits = true;
  Bytes memory;

  [[nodiscard]] bool is_collective() const { return run->scenario.collective.has_value(); }
  /// Predicted over measured, less one.
  [[nodiscard]] std::optional<double> time_error() const {
    if (!run->measured().time) return std::nullopt;
    return time / *run->measured().time - 1;
  }
};

std::vector<Comparison> compare_runs(const RunList& runs, const Coefficients& coefficients,
                                     const Host& host);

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
  std::optional<double> called_fitting;
  std::optional<double> called_too_large;
  std::optional<double> memory;
  /// Median errors of collectives from 16 MiB, and below.
  std::optional<double> large_collectives;
  std::optional<double> small_collectives;
};

struct AccuracyReport {
  std::vector<Comparison> comparisons;
  std::vector<Accuracy> studies;
  /// Errors are medians over studies, `in_range` is their mean, and the rest pool all runs.
  Accuracy overall;
  /// The largest median among studies with ten step times or more.
  std::optional<double> worst_study;
};

AccuracyReport assess(std::vector<Comparison> comparisons);

/// Interpolates between neighbours.
std::optional<double> quantile(std::vector<double> values, double share);

/// In the order of their first runs.
std::vector<RunList> by_study(const RunList& runs);

}  // namespace rehearse
