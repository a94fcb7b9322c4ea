#pragma once

#include "tools/analysis/predict/context.hpp"
#include "tools/interop/vertex/spec_check.hpp"

namespace rehearse {

/// Checks a spec, and simulates it. The spec takes the place of the scenario's cluster.
SpecCheck check_spec(const JobSpec& job, const Scenario& workload, const Context& context);

}  // namespace rehearse
