#include "tools/analysis/explain/bottleneck.hpp"

#include <algorithm>

namespace rehearse {
namespace {

/// A step that loses less than this to any one thing is limited by its own work.
constexpr double kLargeLoss = 0.15;

/// Sensitivities come with the largest gain first.
const Sensitivity* strongest(const std::vector<Sensitivity>& sensitivities,
                             std::initializer_list<Limit> among) {
  const auto found = std::ranges::find_if(sensitivities, [&](const Sensitivity& sensitivity) {
    return sensitivity.resource && std::ranges::find(among, *sensitivity.resource) != among.end();
  });
  return found == sensitivities.end() ? nullptr : &*found;
}

Limit behind_traffic(TimeCategory category, const Result& result,
                     const std::vector<Sensitivity>& sensitivities) {
  constexpr Table<LinkKind, Limit> kOwners{{Limit::interconnect, Limit::host_link, Limit::nic,
                                            Limit::uplinks, Limit::uplinks, Limit::site_link,
                                            Limit::drawn_links, Limit::interconnect, Limit::servers,
                                            Limit::servers, Limit::servers}};
  const TransferSummary* transfer = main_transfer(category, result);
  if (transfer == nullptr) return Limit::interconnect;
  // A link that is twice as fast saves up to half of the time. Where none comes near that, either
  // two links limit alike or the time is latency.
  const double worth_naming = 0.1 * (result.breakdown[category] / result.step_time);
  const Sensitivity* own = strongest(sensitivities, {kOwners[transfer->link]});
  if (own != nullptr && own->gain > worth_naming) return *own->resource;
  const Sensitivity* other =
      strongest(sensitivities, {Limit::interconnect, Limit::nic, Limit::uplinks, Limit::site_link,
                                Limit::drawn_links, Limit::host_link, Limit::servers});
  if (other != nullptr && other->gain > 2 * worth_naming) return *other->resource;
  return transfer->link_bytes / transfer->link_capacity < 0.5 * transfer->time
             ? Limit::latency
             : kOwners[transfer->link];
}

Limit limit_behind(TimeCategory category, const Result& result,
                   const std::vector<Sensitivity>& sensitivities) {
  const auto best_of = [&](std::initializer_list<Limit> among) {
    const Sensitivity* sensitivity = strongest(sensitivities, among);
    return sensitivity != nullptr ? *sensitivity->resource : *among.begin();
  };
  const Breakdown& parts = result.breakdown;
  switch (category) {
    case TimeCategory::compute:
    case TimeCategory::optimizer:
      if (category == TimeCategory::compute && result.job.strategy.embeddings == Embeddings::host)
        return best_of({Limit::host_link, Limit::arithmetic, Limit::memory_bandwidth});
      return category == TimeCategory::optimizer
                 ? Limit::memory_bandwidth
                 : best_of({Limit::arithmetic, Limit::memory_bandwidth});
    case TimeCategory::generation:
    case TimeCategory::log_probs:
      return best_of({Limit::memory_bandwidth, Limit::arithmetic, Limit::interconnect});
    case TimeCategory::tail:
      return Limit::longest_response;
    case TimeCategory::weight_sync:
      return Limit::weight_sync;
    case TimeCategory::rewards:
      return Limit::rewards;
    case TimeCategory::recompute:
      return Limit::memory;
    case TimeCategory::host:
      return Limit::launches;
    case TimeCategory::input:
      return best_of({Limit::storage, Limit::host_cores});
    case TimeCategory::offload:
      return best_of({Limit::host_link, Limit::host_cores});
    case TimeCategory::bubble:
      return bubble_ratio(result.job) * (result.step_time - parts[category]) > 0.5 * parts[category]
                 ? Limit::micro_batches
                 : Limit::uneven_stages;
    default:
      return behind_traffic(category, result, sensitivities);
  }
}

}  // namespace

double bubble_ratio(const Job& job) {
  const PipelineShape shape = pipeline_shape(job).one_flush();
  // Weight gradients that are put off fill two thirds of the bubble.
  return (shape.stages - 1.0) / (shape.chunks * shape.micro_batches) /
         (shape.defers_weight_gradients() ? 3 : 1);
}

const TransferSummary* main_transfer(TimeCategory category, const Result& result) {
  const TransferSummary* longest = nullptr;
  for (const TransferSummary& transfer : result.transfers) {
    if (category_of(transfer.group_kind) == category &&
        (longest == nullptr || transfer.time > longest->time))
      longest = &transfer;
  }
  return longest;
}

Bottleneck bottleneck_behind(TimeCategory category, const Result& result,
                             const std::vector<Sensitivity>& sensitivities) {
  return {limit_behind(category, result, sensitivities), category, result.breakdown[category]};
}

std::optional<Bottleneck> fault_behind(Seconds loss, const Result& result,
                                       const std::vector<Sensitivity>& sensitivities) {
  const Sensitivity* healed = strongest(sensitivities, {Limit::straggler, Limit::degraded_link});
  if (healed == nullptr || healed->gain * result.step_time < 0.5 * loss) return std::nullopt;
  const std::array traffic{TimeCategory::tensor_comm,   TimeCategory::data_comm,
                           TimeCategory::pipeline_comm, TimeCategory::context_comm,
                           TimeCategory::expert_comm,   TimeCategory::embedding_comm};
  return Bottleneck{
      *healed->resource,
      *healed->resource == Limit::straggler
          ? TimeCategory::compute
          : std::ranges::max(traffic, {}, [&](TimeCategory its) { return result.breakdown[its]; }),
      healed->gain * result.step_time};
}

Bottleneck bottleneck_of(const Result& result, const std::vector<Sensitivity>& sensitivities) {
  const TimeCategory largest =
      std::ranges::max(all_of<TimeCategory>(), {}, [&](TimeCategory category) {
        return category == TimeCategory::compute ? Seconds{} : result.breakdown[category];
      });
  const Seconds loss = result.breakdown[largest];
  const Seconds large = kLargeLoss * result.step_time;
  if (const auto fault = fault_behind(std::max(loss, large), result, sensitivities)) return *fault;
  // The slowest stage is never idle, so that its own breakdown hides what the others lose.
  for (const Sensitivity& sensitivity : sensitivities) {
    const Seconds saved = sensitivity.gain * result.step_time;
    if (sensitivity.rebalances && saved >= std::max(loss, large))
      return {Limit::uneven_stages, TimeCategory::bubble, saved};
  }
  return bottleneck_behind(loss >= large ? largest : TimeCategory::compute, result, sensitivities);
}

}  // namespace rehearse
