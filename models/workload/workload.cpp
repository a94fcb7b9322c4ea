#include "models/workload/workload.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {

// Lengths are taken to follow a Beta(1, k) distribution up to `seq_len`, which is exponential where
// the mean is far below it.
double longest_of(const Workload& workload, Count sequences) {
  const auto longest = static_cast<double>(workload.seq_len);
  const auto mean = static_cast<double>(filled_length(workload));
  const double k = longest / mean - 1;
  constexpr Count kMostDrawn = 4096;
  double left = 1;
  for (Count drawn = 1; drawn <= std::min(sequences, kMostDrawn); ++drawn)
    left *= drawn * k / (drawn * k + 1);
  return longest * (1 - left);
}

double attention_span(const Workload& workload) {
  const auto longest = static_cast<double>(workload.seq_len);
  const auto mean = static_cast<double>(workload.mean_seq_len.value_or(workload.seq_len));
  return 2 * longest * mean / (longest + mean);
}

std::optional<double> step_count(const Workload& workload) {
  if (!workload.length) return std::nullopt;
  const auto batch = static_cast<double>(workload.global_batch);
  const double amount = workload.length->amount;
  const double samples =
      batch * filled_length(workload) / workload.mean_seq_len.value_or(workload.seq_len);
  const Table<LengthUnit, double> steps{{amount / (batch * tokens_per_sample(workload)),
                                         amount / samples, amount,
                                         amount * workload.dataset_samples.value_or(0) / samples}};
  return std::ceil(steps[workload.length->unit]);
}

}  // namespace rehearse
