// `speed_metrics` of Transformers 4.57 and 5.17 divides all samples of all epochs, and all steps,
// by the runtime.

#include "tools/interop/logs/trainer_batch.hpp"

#include <algorithm>
#include <cmath>

#include "models/workload/workload.hpp"

namespace rehearse {
namespace {

/// Rates have three decimals. From version 5 on, numbers are printed with four digits.
double rounding_of(double rate) { return 0.0005 + 0.001 * rate; }

}  // namespace

std::optional<BatchRange> batches_from_rates(const TrainerRates& rates, Count micro_batch) {
  const bool is_counted = rates.steps > 0;
  const double steps =
      is_counted ? static_cast<double>(rates.steps) : rates.steps_per_second * rates.runtime;
  const double steps_error = is_counted ? 0 : rounding_of(rates.steps_per_second) * rates.runtime;
  if (rates.samples_per_second <= 0 || rates.runtime <= 0 || steps <= steps_error)
    return std::nullopt;
  const double samples = rates.samples_per_second * rates.runtime;
  const double samples_error = rounding_of(rates.samples_per_second) * rates.runtime;
  // The last batch of each epoch is short, or in older versions left out: up to one step's worth.
  const double per_epoch = std::max(1.0, std::floor(steps / (rates.epochs > 0 ? rates.epochs : 1)));
  const auto largest = static_cast<double>(kMaxBatch);
  const double least = (samples - samples_error) / (steps + steps_error) / (1 + 1 / per_epoch);
  const double most = per_epoch > 1
                          ? (samples + samples_error) / (steps - steps_error) / (1 - 1 / per_epoch)
                          : largest;
  const auto unit = static_cast<double>(micro_batch);
  const double first = std::max(1.0, std::ceil(least / unit)) * unit;
  const double last = std::floor(std::min(most, largest) / unit) * unit;
  if (first > last) return std::nullopt;
  return BatchRange{static_cast<Count>(first), static_cast<Count>(last)};
}

}  // namespace rehearse
