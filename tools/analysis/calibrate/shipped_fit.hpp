#pragma once

#include "tools/analysis/calibrate/measured_check.hpp"

namespace rehearse {

/// By study.
using MeasuredChecks = std::map<std::string, MeasuredCheck>;

struct ShippedFit {
  /// From the priors and all the runs, with the evidence and the width of ranges.
  Profile profile;
  /// Each run predicted by a fit that leaves its whole study out.
  std::vector<Comparison> left_out;
  /// Starting from that fit; empty unless they are asked for.
  MeasuredChecks measuring;
  /// The coefficients that may move, but that fewer than two studies tell of.
  std::vector<std::string> held_at_prior;
};

ShippedFit fit_from_priors(const RunList& runs, bool checks_calibration, const Host& host);

}  // namespace rehearse
