#pragma once

#include "models/collective/folded_cluster.hpp"

namespace rehearse {

struct CollectiveResult {
  Seconds time;
  Algorithm algorithm;
  /// What nccl-tests prints as `busbw`.
  BytesPerSecond bus_bandwidth;
  /// The busiest link and what it carries; absent on a single device.
  std::optional<Link> link{};
  Bytes link_bytes{};
};

/// One collective over every device of an otherwise idle cluster, as nccl-tests runs it.
CollectiveResult simulate_collective(const Network& network, const Transfer& transfer,
                                     Algorithm pinned, const Coefficients& coefficients, bool fold);

}  // namespace rehearse
