#pragma once

#include "models/training/correction.hpp"
#include "tools/interop/runs/measured_runs.hpp"
#include "tools/io/host.hpp"

namespace rehearse {

using RunList = std::vector<const MeasuredRun*>;

/// The prediction that corresponds to a measured `peak_memory` of that kind.
Bytes memory_as_measured(const MemoryReport& memory, MemoryKind kind);

/// A Gaussian process over the errors of these coefficients on the training runs. Null without any.
std::shared_ptr<const Measurements> measurements_of(const RunList& runs,
                                                    const Coefficients& coefficients,
                                                    const Host& host);

}  // namespace rehearse
