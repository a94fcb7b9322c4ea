#pragma once

#include <optional>

#include "tools/interop/logs/training_log.hpp"

namespace rehearse {

/// What Trainer reports at the end of a run.
struct TrainerRates {
  double runtime = 0;
  double samples_per_second = 0;
  double steps_per_second = 0;
  /// The planned steps, which the rates are of. Zero where they too must come from their rate.
  Count steps = 0;
  double epochs = 0;
};

/// The global batches that give these rates; nothing where they tell nothing.
std::optional<BatchRange> batches_from_rates(const TrainerRates& rates, Count micro_batch);

}  // namespace rehearse
