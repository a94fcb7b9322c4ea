#pragma once

#include "models/training/lowering/lowering.hpp"
#include "sim/engine.hpp"

namespace rehearse {

using Breakdown = Table<TimeCategory, Seconds>;

/// One simulated step. Where a long step settles into a cycle, only a sample of its micro-batches
/// is simulated, and the cycle stands for the rest.
struct StepRun {
  StepGraph step;
  sim::Timeline timeline;
  sim::Ticks cycle_start = 0;
  sim::Ticks cycle_length = 0;
  Count skipped_cycles = 0;

  [[nodiscard]] Seconds time() const;
  /// Charges each instant of the busiest device to the work that it does, else to what it awaits.
  [[nodiscard]] Breakdown breakdown() const;
};

StepRun run_step(const Plan& plan, const Layout& layout, bool skip_cycles);

}  // namespace rehearse
