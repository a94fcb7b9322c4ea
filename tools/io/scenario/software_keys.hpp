#pragma once

#include "models/workload/workload.hpp"
#include "tools/io/scenario/keys.hpp"

namespace rehearse {

/// `workload.software`.
Key<Workload> software_key();

}  // namespace rehearse
