#pragma once

#include <tuple>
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
struct WorkFeatures {
  explicit WorkFeatures(const Job& job);

  JobFeatures features;
  /// What the model computes for a sample, on whichever device.
  Flops flops;
  /// A trial's random tokens differ from real data in these: their length, packing and routing.
  std::tuple<double, bool, bool> samples;

  bool operator==(const WorkFeatures&) const = default;
  [[nodiscard]] bool is_same_but_for_samples(const WorkFeatures& other) const {
    return features == other.features && (flops == other.flops || samples != other.samples);
  }
};

/// The rest of the cluster, and the strategy. Jobs that agree in both are the same plan.
struct PlanFeatures {
  explicit PlanFeatures(const Job& job);

  JobFeatures layout;
  /// The size of a micro-batch, and their number.
  JobFeatures batching;

  bool operator==(const PlanFeatures&) const = default;
};

/// A simulated job, as far as the errors of its prediction go.
struct SimulatedJob {
  explicit SimulatedJob(const Result& result);

  WorkFeatures work;
  PlanFeatures plan;
  JobFeatures timing;
  /// Shares of the step.
  double operators;
  double traffic;
  double rest;
};

/// From 0 to 1: how far an error in the speed of operators carries over.
double correlation_of_work(const WorkFeatures& a, const WorkFeatures& b);

// Covariances of the logarithm of measured over predicted time. docs/calibration.md has the method.

/// Of the speed of operators. With `may_be_far_off`, that of one model may have any error.
double operator_covariance(const WorkFeatures& a, const WorkFeatures& b, bool may_be_far_off);
/// Of all else.
double plan_covariance(const SimulatedJob& a, const SimulatedJob& b);

}  // namespace rehearse
