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

/// Moves the coefficients of memory and of the network, each as far as the runs can tell.
Profile calibrated_profile(const RunList& runs, const Coefficients& base, const Host& host);
/// Those coefficients, with predictions that follow the runs' step times on any hardware.
Coefficients with_runs(const RunList& runs, const Coefficients& base, const Host& host);
/// A profile that holds the runs, with the errors before and after. Throws `InputError` for runs
/// that are far off.
Calibration calibrate(const RunList& runs, const Coefficients& base, const Host& host);

/// Throws `InputError` where most step times are as far off as a wrong unit would put them.
void refuse_if_far_off(const std::vector<Comparison>& rows);

/// The keys of all the properties of the runs that have a step time.
std::set<std::string> evidence_keys(const RunList& runs);

}  // namespace rehearse
