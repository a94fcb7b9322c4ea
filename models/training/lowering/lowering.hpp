#pragma once

#include <vector>

#include "models/training/lowering/plan.hpp"
#include "sim/task_graph.hpp"

namespace rehearse {

/// One training step as tasks.
struct Program {
  struct PassEnd {
    Pass pass;
    sim::TaskId task;
  };
  struct Track {
    /// The stream on which the device computes.
    sim::StreamId main;
    std::vector<PassEnd> pass_ends;
    /// Those of the transfers that run beside its work.
    Table<Role, std::array<sim::StreamId, 2>> lanes;
  };

  sim::TaskGraph graph;
  /// One for each actor.
  std::vector<Track> tracks;
};

/// `micro_batches` may be fewer than the plan's, to sample its steady state.
Program lower(const Plan& plan, const Layout& layout, Count micro_batches);

}  // namespace rehearse
