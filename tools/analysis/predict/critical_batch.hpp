#pragma once

#include "models/workload/model_facts.hpp"

namespace rehearse {

/// A warning for a batch so large that it wastes most of its samples, where studies say what is.
std::optional<std::string> batch_warning(const Workload& workload, const ModelFacts& facts);

}  // namespace rehearse
