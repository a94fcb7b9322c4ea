#pragma once

#include "tools/analysis/calibrate/accuracy.hpp"

namespace rehearse {

/// By study; empty where no calibration was tried.
using ErrorsAfterFive = std::map<std::string, double>;

struct ShippedFit {
  /// From the priors and all the runs, with the evidence and the width of ranges.
  Profile profile;
  /// Each run predicted by a fit that leaves its whole study out.
  std::vector<Comparison> left_out;
  /// Of each study large enough: the median error on its other runs, after calibrating that fit
  /// on five of them.
  ErrorsAfterFive after_five_runs;
};

ShippedFit fit_from_priors(const RunList& runs, bool checks_calibration, const Host& host);

}  // namespace rehearse
