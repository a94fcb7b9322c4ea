#pragma once

#include <vector>

#include "tools/analysis/measured/similarity.hpp"

namespace rehearse {

/// Gaussian process regression of the logarithm of measured over simulated time. That is the error
/// of the operators times their share of the step, plus the error of the plan. Neither's size is
/// known, so it averages over several by how well each explains the runs.
class ErrorRegression {
 public:
  struct Point {
    SimulatedJob job;
    bool may_be_far_off;
    /// What is left with the operators slowed by `operator_error`.
    double residual;
  };
  struct Estimate {
    double mean = 0;
    /// Its standard deviation, over what that was before any run.
    double spread = 1;
  };

  /// Returns whether `operator_error` has moved, so that the points have to be simulated again.
  bool refit(std::vector<Point> points, bool may_move);

  [[nodiscard]] double operator_error(const WorkFeatures& work, bool may_be_far_off) const;
  [[nodiscard]] Estimate plan_error(const SimulatedJob& job, bool may_be_far_off) const;

 private:
  std::vector<Point> points_;
  /// For each point.
  std::vector<double> operator_weights_;
  std::vector<double> plan_weights_;
  /// The mean sizes of the two variances, and the inverse of the points' covariance under them.
  double operator_scale_ = 1;
  double plan_scale_ = 1;
  std::vector<double> precision_;
};

}  // namespace rehearse
