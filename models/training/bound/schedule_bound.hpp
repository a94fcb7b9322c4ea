#pragma once

#include <array>
#include <vector>

#include "models/hardware/cluster.hpp"
#include "models/schedule/schedule.hpp"
#include "sim/units.hpp"

namespace rehearse {

/// The least that one pass over one chunk takes.
struct PassTimes {
  /// From the arrival of its input until its result can be sent.
  Seconds work{};
  /// From the end of the stage's previous pass: until its work can start, and until the next can.
  Seconds fetch{};
  Seconds hold{};
  Seconds send{};
  /// Its gradients are reduced beside it: all of them, and the last, which starts after it.
  Seconds reductions{};
  Seconds last_reduction{};
  /// Sends to the next stage queue behind each other, and so do those to the one before.
  bool sends_onward = false;

  void lower_to(const PassTimes& other);
};

struct ChunkTimes {
  /// Forward, backward and the weights' gradients.
  std::array<PassTimes, 3> usual;
  /// The step's first forward pass, and its last with gradients.
  PassTimes first;
  PassTimes last;

  void lower_to(const ChunkTimes& other);
};

/// The longest path through the passes of a pipeline, in the order of its schedule, with no link
/// shared. `chunks` are in the order of the model. Zero where the passes are too many to follow.
Seconds longest_path(const PipelineShape& shape, const std::vector<ChunkTimes>& chunks,
                     const std::vector<Seconds>& closings, const Cluster& cluster);

}  // namespace rehearse
