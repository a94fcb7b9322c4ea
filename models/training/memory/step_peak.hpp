#pragma once

#include "models/training/cost/layer_costs.hpp"
#include "models/training/job/job.hpp"
#include "models/training/memory/memory_report.hpp"

namespace rehearse {

/// What comes and goes within one step on a device, beside its state.
struct Transients {
  /// What the micro-batches in flight have saved.
  Bytes saved;
  /// The peak of the loss.
  Bytes logits;
  /// One layer while it is rebuilt and differentiated, beyond what it had saved.
  Bytes in_layer;
  /// The 16-bit weights that autocast holds until the forward pass ends, beyond those saved.
  Bytes casts;
};

/// Adds them to a stage that has its state. They are not all alive at once, so that each counts
/// only with what it adds to the peak.
void add_transients(const Job& job, const Footprint& held, const Transients& transients,
                    MemoryReport& stage);

}  // namespace rehearse
