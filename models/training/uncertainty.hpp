#pragma once

#include <string>
#include <vector>

#include "models/training/lowering/step_run.hpp"
#include "models/training/time_range.hpp"

namespace rehearse {

/// Something about a job that the model may or may not have been checked on.
struct JobProperty {
  std::string name;
  /// What it adds to the squared width of a range when no study has it.
  double weight;
};

std::vector<JobProperty> properties_of(const Job& job);

/// The coefficient that counts the studies with a property, and the one that marks it as seen in a
/// profile of release 1.
inline std::string evidence_key(const JobProperty& property) { return "evidence." + property.name; }
inline std::string calibrated_key(const JobProperty& property) {
  return "calibrated." + property.name;
}

/// How much wider than the narrowest a job's range is. It grows with the properties that few runs
/// share, and with the part of the step that is not arithmetic.
double doubt_about(const Job& job, const Breakdown& breakdown, const Coefficients& coefficients);

TimeRange range_of(const Job& job, const Breakdown& breakdown, const Coefficients& coefficients);

}  // namespace rehearse
