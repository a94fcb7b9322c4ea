#pragma once

#include "tools/analysis/explain/sensitivity.hpp"

namespace rehearse {

struct Bottleneck {
  Limit limit;
  /// Where it shows in the breakdown.
  TimeCategory category;
  /// The time of a step that goes on it.
  Seconds time;
};

/// What is behind one part of the step, as far as the sensitivities tell.
Bottleneck bottleneck_behind(TimeCategory category, const Result& result,
                             const std::vector<Sensitivity>& sensitivities);

/// The largest loss, or the device's own work where no loss is large.
Bottleneck bottleneck_of(const Result& result, const std::vector<Sensitivity>& sensitivities);

/// The fault that costs most, if it explains half of `loss` or more.
std::optional<Bottleneck> fault_behind(Seconds loss, const Result& result,
                                       const std::vector<Sensitivity>& sensitivities);

/// The textbook bubble, as a share of the time of the passes.
double bubble_ratio(const Job& job);

/// The transfer of that category that takes longest on an idle network, if there is one.
const TransferSummary* main_transfer(TimeCategory category, const Result& result);

}  // namespace rehearse
