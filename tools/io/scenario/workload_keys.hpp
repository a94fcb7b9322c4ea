#pragma once

#include "models/workload/workload.hpp"
#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// An absent batch or sequence length is chosen here, from the model alone, and noted.
Workload read_workload(const Node& node, const Catalog& catalog);

}  // namespace rehearse
