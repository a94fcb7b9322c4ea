#pragma once

#include "models/hardware/cluster.hpp"
#include "tools/io/scenario/hardware_keys.hpp"

namespace rehearse {

inline constexpr Count kMaxSlices = 4096;

/// A catalog name, or a map whose `base` fills what it leaves out.
TpuSlice read_tpu_slice(const Node& node, const Catalog& catalog);
/// `cluster.tpu`: a slice, and how many of them.
Cluster read_tpu(const Node& node, const Catalog& catalog);
Json write_tpu(const Cluster& cluster);
Format tpu_format();

/// `4x4x8`, or a list.
std::vector<Count> read_topology(const Node& node);

/// A slice of `chips` chips: the catalog's, else one of the usual shape at the generation's price.
TpuSlice slice_of(const Accelerator& accelerator, Count chips, std::vector<Count> topology,
                  const Catalog& catalog, const Location& at);

}  // namespace rehearse
