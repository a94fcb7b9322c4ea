#include "tools/analysis/predict/critical_batch.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr double kFarPast = 4;

/// In samples.
std::optional<double> critical_batch(const Workload& workload, const ModelFacts& facts) {
  // ImageNet, averaged over a run (arXiv:1812.06162, table 1).
  if (std::holds_alternative<Convnet>(workload.model.shape)) return 15'000;
  if (!has_tokens(workload.model) || generates(workload)) return std::nullopt;
  // A short run is often the trial or the end of a long one, of 20 tokens a parameter.
  const double samples =
      std::max(step_count(workload).value_or(0) * workload.global_batch,
               20.0 * static_cast<double>(facts.active_parameters) / tokens_per_sample(workload));
  // The best batch for a budget of FLOPs, in tokens (arXiv:2401.02954).
  return 0.292 * std::pow((facts.flops_per_sample * samples).count(), 0.3271) /
         tokens_per_sample(workload);
}

}  // namespace

std::optional<std::string> batch_warning(const Workload& workload, const ModelFacts& facts) {
  const std::optional<double> critical = critical_batch(workload, facts);
  if (!critical || workload.global_batch <= kFarPast * std::max(1.0, *critical))
    return std::nullopt;
  const double excess = workload.global_batch / *critical;
  // At a batch B, the same loss takes 1 + B / critical times the least number of samples.
  return fmt::format(
      "The batch of {} is {} times the critical size for such a model, which is roughly {}. The "
      "same loss may take {} times the data that it takes at that size. The batch is left as "
      "given.",
      exact_text(workload.global_batch), number_text(excess, 2), number_text(*critical, 2),
      number_text((1 + excess) / 2, 2));
}

}  // namespace rehearse
