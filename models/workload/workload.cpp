#include "models/workload/workload.hpp"

#include <cmath>

namespace rehearse {

std::optional<double> step_count(const Workload& workload) {
  if (!workload.length) return std::nullopt;
  const auto batch = static_cast<double>(workload.global_batch);
  const double amount = workload.length->amount;
  const Table<LengthUnit, double> steps{{amount / (batch * workload.seq_len), amount / batch,
                                         amount,
                                         amount * workload.dataset_samples.value_or(0) / batch}};
  return std::ceil(steps[workload.length->unit]);
}

}  // namespace rehearse
