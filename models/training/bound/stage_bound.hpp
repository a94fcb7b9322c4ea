#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "models/training/bound/schedule_bound.hpp"
#include "models/training/lowering/plan.hpp"

namespace rehearse {

/// `same_size` says that all the calls of the operation have the same size.
using LeastTime = std::function<Seconds(const RankClass&, const CommOp&, bool same_size)>;

/// The device's time for a pass with the traffic that it waits for, and the host's to launch it.
struct PassBound {
  Seconds device;
  Seconds host;

  void add(const PassCost& cost, const Job& job, const DeviceModel& model,
           const StepConstants& constants, const RankClass& rank, const LeastTime& least);

  /// Near the point where either could set the pace, the two together take longer.
  void join(double host_sharpness);

  [[nodiscard]] Seconds time() const { return std::max(device, host); }
};

/// The least that each part of a step takes on one rank class.
struct StageBound {
  /// One micro-batch through the first chunk, and through all of them.
  Seconds first_forward;
  Seconds first_backward;
  Seconds all_passes;
  Seconds forwards;
  Seconds put_off;
  /// What the passes of a micro-batch wait for the host link, once they have sent their result on.
  Seconds offload;
  /// Of the first chunk, to the next stage and to the one before.
  Seconds send;
  Seconds send_back;
  /// One micro-batch through all chunks and back, with what it sends.
  Seconds transit;
  /// What the first pass waits for, and what is left after the last.
  Seconds opening;
  Seconds closing;
  /// What is added to that if the last passes follow each other without a gap.
  Seconds backlog;
  /// What is left when all the gradients are reduced.
  Seconds update;
  /// Of each of its chunks, if they are asked for.
  std::vector<ChunkTimes> chunks;
};

/// One for each rank class. With `alike`, all have the same speed and links.
std::vector<StageBound> stage_bounds(const Plan& plan, const std::vector<RankClass>& ranks,
                                     bool alike, const LeastTime& least, bool by_chunk);

}  // namespace rehearse
