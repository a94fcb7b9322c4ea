#pragma once

#include "tools/analysis/calibrate/accuracy.hpp"

namespace rehearse {

/// The median error on a study's other runs, before and after calibrating on five of them.
struct FiveRunErrors {
  double before;
  double after;
};
/// By study; empty where no calibration was tried.
using ErrorsAfterFive = std::map<std::string, FiveRunErrors>;

struct ShippedFit {
  /// From the priors and all the runs, with the evidence and the width of ranges.
  Profile profile;
  /// Each run predicted by a fit that leaves its whole study out.
  std::vector<Comparison> left_out;
  /// Of each study large enough, starting from that fit.
  ErrorsAfterFive after_five_runs;
  /// The coefficients that may move, but that fewer than two studies tell of.
  std::vector<std::string> held_at_prior;
};

ShippedFit fit_from_priors(const RunList& runs, bool checks_calibration, const Host& host);

}  // namespace rehearse
