#pragma once

#include <vector>

#include "models/hardware/cluster.hpp"

namespace rehearse {

/// The cluster without some of its pools, or of its sites. Each says in a note what it leaves out.
std::vector<Cluster> useful_parts_of(const Cluster& cluster);

}  // namespace rehearse
