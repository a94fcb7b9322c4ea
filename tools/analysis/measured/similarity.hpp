#pragma once

#include <vector>

#include "models/training/result.hpp"

namespace rehearse {

/// One way in which two jobs may differ.
struct JobFeature {
  /// On a logarithmic scale or, for a category, a hash.
  double value;
  bool is_category;
  /// What a difference of one takes from the logarithm of each correlation of their errors.
  double in_operators = 0;
  double in_plan = 0;
  double in_traffic = 0;

  bool operator==(const JobFeature& other) const { return value == other.value; }
};
using JobFeatures = std::vector<JobFeature>;

/// What follows from the workload and the device alone.
JobFeatures features_of_work(const Job& job);
/// The rest of the cluster, and the strategy. Jobs that agree in both are the same plan.
JobFeatures features_of_plan(const Job& job);

/// A simulated job, as far as the errors of its prediction go.
struct SimulatedJob {
  explicit SimulatedJob(const Result& result);

  JobFeatures work;
  JobFeatures plan;
  JobFeatures timing;
  /// Shares of the step.
  double operators;
  double traffic;
  double rest;
};

/// From 0 to 1: how far an error in the speed of operators carries over.
double correlation_of_work(const JobFeatures& a, const JobFeatures& b);

// Covariances of the logarithm of measured over predicted time. docs/calibration.md has the method.

/// Of the speed of operators. The FLOPs of `kind: layers` are a guess, and may be far off.
double operator_covariance(const JobFeatures& a, const JobFeatures& b, bool has_guessed_flops);
/// Of all else.
double plan_covariance(const SimulatedJob& a, const SimulatedJob& b);

/// The places of the plans that a trial should run: those that are `taken`, and then each time the
/// one that could best turn out the fastest, which favours plans unlike those before it.
std::vector<std::size_t> worth_trying(const std::vector<Result>& plans,
                                      std::vector<std::size_t> taken, std::size_t count);

}  // namespace rehearse
