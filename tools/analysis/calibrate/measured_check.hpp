#pragma once

#include <map>

#include "tools/analysis/calibrate/accuracy.hpp"

namespace rehearse {

/// The median error on a study's other runs, before and after some of them are measured.
struct ErrorAfterRuns {
  double before;
  double after;
  double in_range;
};

/// What measuring is worth on one study.
struct MeasuredCheck {
  /// By the number of runs, as far as the study has enough.
  std::map<Count, ErrorAfterRuns> after_runs;
  /// For each sweep of five runs or more: how much slower than its best the best of a trial is.
  std::vector<double> trial_regrets;
};

MeasuredCheck check_measuring(RunList study, const Coefficients& coefficients, const Host& host);

/// The same on every machine, which `std::shuffle` is not.
RunList shuffled(RunList runs, std::uint64_t seed);

}  // namespace rehearse
