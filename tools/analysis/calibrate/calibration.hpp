#pragma once

#include "models/training/uncertainty.hpp"
#include "tools/analysis/calibrate/accuracy.hpp"

namespace rehearse {

struct Calibration {
  Profile profile;
  /// Each run under the old coefficients, and under the new.
  std::vector<Comparison> before;
  std::vector<Comparison> after;
  /// Each run under a calibration that has not seen it; empty for a single run.
  std::vector<Comparison> left_out;
};

/// Moves the coefficients that the runs depend on, each as far as they can tell.
Profile calibrated_profile(const RunList& runs, const Coefficients& base, const Host& host);
/// The same, with the errors before and after, and the range that they justify.
Calibration calibrate(const RunList& runs, const Coefficients& base, const Host& host);

/// The keys of all the properties of the runs that have a step time.
std::set<std::string> property_keys(const RunList& runs, std::string (*key_of)(const JobProperty&));

}  // namespace rehearse
