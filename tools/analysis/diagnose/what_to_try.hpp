#pragma once

#include "tools/analysis/diagnose/diagnosis.hpp"

namespace rehearse {

/// In the words of the software that the run is of, and else in PyTorch's. For `unknown`, it is how
/// to record a trace.
std::string what_to_try(Cause cause, const MeasuredRun& run);
/// The measurement that would show whether it is this cause.
std::string how_to_tell(Cause cause, const MeasuredRun& run);
/// A sentence on the job's own settings that could be behind the cause; empty without any.
std::string settings_behind(Cause cause, const MeasuredRun& run);

}  // namespace rehearse
