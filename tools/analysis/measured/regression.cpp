#include "tools/analysis/measured/regression.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <Eigen/Cholesky>

namespace rehearse {
namespace {

/// Between runs that a scenario cannot tell apart.
constexpr double kRunVariance = 0.04 * 0.04;
constexpr double kSettled = 0.003;
/// The most that one round slows or hastens the operators, and that all do, as logarithms.
constexpr double kLongestMove = 2;
constexpr double kMostOperatorError = 12;

/// Factors on each variance, with their prior weights.
constexpr auto kOperatorScales =
    std::to_array<std::pair<double, double>>({{0.1, 1}, {1, 1}, {7, 1}, {100, 0.05}});
constexpr auto kPlanScales =
    std::to_array<std::pair<double, double>>({{0.27, 1}, {1, 1}, {2.3, 1}});

double shared_covariance(const ErrorRegression::Point& point, const SimulatedJob& job) {
  return point.job.operators * job.operators *
         operator_covariance(point.job.work, job.work, point.may_be_far_off);
}

}  // namespace

bool ErrorRegression::refit(std::vector<Point> points, bool may_move) {
  using Eigen::MatrixXd;
  using Eigen::VectorXd;
  const auto size = static_cast<Eigen::Index>(points.size());
  if (size == 0) return false;
  const MatrixXd shared = MatrixXd::NullaryExpr(size, size, [&](Eigen::Index i, Eigen::Index j) {
    return shared_covariance(points[i], points[j].job);
  });
  const MatrixXd own = MatrixXd::NullaryExpr(size, size, [&](Eigen::Index i, Eigen::Index j) {
    return plan_covariance(points[i].job, points[j].job) + (i == j ? kRunVariance : 0);
  });
  const VectorXd shares =
      VectorXd::NullaryExpr(size, [&](Eigen::Index i) { return points[i].job.operators; });
  const VectorXd applied = VectorXd::NullaryExpr(size, [&](Eigen::Index i) {
    return operator_error(points[i].job.work, points[i].may_be_far_off);
  });
  const VectorXd errors = VectorXd::NullaryExpr(
      size, [&](Eigen::Index i) { return points[i].residual + shares[i] * applied[i]; });

  struct Hypothesis {
    double operator_scale;
    double plan_scale;
    double log_weight;
    VectorXd solved;
  };
  std::vector<Hypothesis> hypotheses;
  for (const auto& [of_operators, first] : kOperatorScales) {
    for (const auto& [of_plan, second] : kPlanScales) {
      const Eigen::LLT<MatrixXd> factors(of_operators * shared + of_plan * own);
      VectorXd solved = factors.solve(errors);
      const double likelihood =
          -factors.matrixLLT().diagonal().array().log().sum() - errors.dot(solved) / 2;
      hypotheses.push_back(
          {of_operators, of_plan, std::log(first * second) + likelihood, std::move(solved)});
    }
  }
  const double best = std::ranges::max(hypotheses, {}, &Hypothesis::log_weight).log_weight;
  double total = 0;
  for (const Hypothesis& its : hypotheses) total += std::exp(its.log_weight - best);
  VectorXd of_operators = VectorXd::Zero(size);
  VectorXd of_plan = VectorXd::Zero(size);
  operator_scale_ = plan_scale_ = 0;
  for (const Hypothesis& its : hypotheses) {
    const double weight = std::exp(its.log_weight - best) / total;
    of_operators += weight * its.operator_scale * its.solved.cwiseProduct(shares);
    of_plan += weight * its.plan_scale * its.solved;
    operator_scale_ += weight * its.operator_scale;
    plan_scale_ += weight * its.plan_scale;
  }
  const MatrixXd precision =
      (operator_scale_ * shared + plan_scale_ * own).llt().solve(MatrixXd::Identity(size, size));
  precision_.assign(precision.data(), precision.data() + precision.size());
  plan_weights_.assign(of_plan.begin(), of_plan.end());
  points_ = std::move(points);

  operator_weights_.resize(size);
  const std::vector<double> before =
      std::exchange(operator_weights_, {of_operators.begin(), of_operators.end()});
  double move = 0;
  for (Eigen::Index i = 0; i < size; ++i)
    move = std::max(move, std::abs(operator_error(points_[i].job.work, points_[i].may_be_far_off) -
                                   applied[i]));
  const bool moves = may_move && move > kSettled;
  for (Eigen::Index i = 0; i < size; ++i)
    operator_weights_[i] =
        std::lerp(before[i], operator_weights_[i], moves ? std::min(1.0, kLongestMove / move) : 0);
  return moves;
}

double ErrorRegression::operator_error(const WorkFeatures& work, bool may_be_far_off) const {
  double sum = 0;
  for (std::size_t i = 0; i < points_.size(); ++i)
    sum += operator_weights_[i] * operator_covariance(points_[i].job.work, work, may_be_far_off);
  return std::clamp(sum, -kMostOperatorError, kMostOperatorError);
}

ErrorRegression::Estimate ErrorRegression::plan_error(const SimulatedJob& job,
                                                      bool may_be_far_off) const {
  Estimate estimate;
  const auto size = static_cast<Eigen::Index>(points_.size());
  if (size == 0) return estimate;
  Eigen::VectorXd covariances(size);
  for (Eigen::Index i = 0; i < size; ++i) {
    const double own = plan_covariance(points_[i].job, job);
    estimate.mean += plan_weights_[i] * own;
    covariances[i] = operator_scale_ * shared_covariance(points_[i], job) + plan_scale_ * own;
  }
  const double shared = shared_covariance({job, may_be_far_off, 0}, job);
  const double own = plan_covariance(job, job) + kRunVariance;
  const double explained = covariances.dot(
      Eigen::Map<const Eigen::MatrixXd>(precision_.data(), size, size) * covariances);
  const double prior = operator_scale_ * shared + plan_scale_ * own;
  // Of the usual sizes, so that runs which disagree widen the range.
  const double usual = 2 * shared_covariance({job, false, 0}, job) + own;
  constexpr double kMostWidening = 1.5;
  // Below a square root, since errors have longer tails than a Gaussian's.
  constexpr double kPower = 0.35;
  estimate.spread =
      std::min(kMostWidening, std::pow(std::max(0.0, prior - explained) / usual, kPower));
  return estimate;
}

}  // namespace rehearse
