#pragma once

#include <vector>

#include "models/training/lowering/plan.hpp"
#include "sim/task_graph.hpp"

namespace rehearse {

/// One training step as tasks.
struct StepGraph {
  struct PassEnd {
    Pass pass;
    sim::TaskId task;
  };
  struct Track {
    /// The stream on which the device computes.
    sim::StreamId main;
    std::vector<PassEnd> pass_ends;
    /// Those of the transfers that run beside its work.
    Table<ProcessGroupKind, std::array<sim::StreamId, 2>> comm_streams;
  };

  sim::TaskGraph graph;
  /// One for each rank class.
  std::vector<Track> tracks;
};

/// `micro_batches` may be fewer than the plan's, to sample its steady state. Unequal shares are
/// never sampled.
StepGraph lower(const Plan& plan, const Layout& layout, Count micro_batches);

}  // namespace rehearse
