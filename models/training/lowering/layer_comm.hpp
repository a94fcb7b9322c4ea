#pragma once

#include "models/training/lowering/data_parallel_policy.hpp"

namespace rehearse {

/// How a pass runs the collectives of one kind inside its layers. The lowering turns this into
/// tasks, and the bounds into times.
struct LayerComm {
  /// The share that runs beside `cover`. The device waits for the rest.
  double hidden = 0;
  Seconds PassCost::*cover = &PassCost::compute;
  /// The wait for the group's last member, as a share of the time of the rest. In a benchmark all
  /// members arrive together; in a step they do not.
  double skew = 0;
};

LayerComm layer_comm_of(const Job& job, const StepConstants& constants, Exchange exchange);

CommOp comm_op_of(const Job& job, Exchange exchange, const Volume& volume);

/// Adds the time that the host takes to launch a pass's kernels and collectives.
void add_launch_time(const PassCost& cost, const Job& job, const DeviceModel& device,
                     const StepConstants& constants, Seconds& time);

}  // namespace rehearse
