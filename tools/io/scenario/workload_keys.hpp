#pragma once

#include "models/training/job/job.hpp"
#include "models/workload/workload.hpp"
#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/value_types.hpp"

namespace rehearse {

/// An absent batch or sequence length is chosen here, from the model alone, and noted.
Workload read_workload(const Node& node, const Catalog& catalog);
/// With the choices that were settled for a cluster.
Json write_workload(Workload workload, const SoftwareStack& stack);
Format workload_format();
/// Refuses those that generate text, with the reason.
Task read_task(const Node& node);
/// For an import that reads no settings of generation.
Task read_offline_task(const Node& node);

}  // namespace rehearse
