#pragma once

#include <optional>
#include <string>

#include "models/training/job/job.hpp"
#include "tools/io/text/validation_error.hpp"

namespace rehearse {

/// What rules the hardware out before speed counts: a precision, a kernel or a need.
std::optional<ValidationError> validate_hardware(const Workload& workload, const Cluster& cluster);

std::optional<ValidationError> validate_algorithm(Algorithm algorithm, const Cluster& cluster);

/// What makes the strategy illegal for the workload on the cluster.
std::optional<ValidationError> validate_strategy(const Job& job);

}  // namespace rehearse
