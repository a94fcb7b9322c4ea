#pragma once

#include "tools/analysis/advise/objective.hpp"
#include "tools/analysis/advise/remedies.hpp"
#include "tools/analysis/diagnose/diagnosis.hpp"
#include "tools/analysis/explain/bottleneck.hpp"

namespace rehearse {

/// A sum that fits on the back of an envelope, beside the simulation.
struct Estimate {
  TimeCategory category;
  /// With the scenario's own figures.
  std::string formula;
  Seconds time;
};

std::vector<Estimate> estimates_of(const Result& result);

struct Explanation {
  Result result;
  Bottleneck bottleneck;
  std::vector<Estimate> estimates;
  std::vector<Sensitivity> sensitivities;
  /// Where it does not fit.
  std::vector<Remedy> remedies;
  /// Where the plan was measured: its time beside the simulation alone.
  std::optional<Diagnosis> gap{};
};

/// A change that gains less than this is said not to help.
inline constexpr double kLeastGain = 0.02;

/// The scenario as `simulate` runs it, or without a cluster, the plan that `advise` recommends.
Explanation explain(const Scenario& scenario, Objective objective, const Context& context);

}  // namespace rehearse
