#include "tools/analysis/explain/bottleneck.hpp"

#include <algorithm>

namespace rehearse {
namespace {

/// A step that loses less than this to any one thing is limited by its own work.
constexpr double kLargeLoss = 0.15;

/// Levers come with the largest gain first.
const Lever* strongest(const std::vector<Lever>& levers, std::initializer_list<Limit> among) {
  const auto found = std::ranges::find_if(levers, [&](const Lever& lever) {
    return lever.resource && std::ranges::find(among, *lever.resource) != among.end();
  });
  return found == levers.end() ? nullptr : &*found;
}

Limit behind_traffic(Cause cause, const Result& result, const std::vector<Lever>& levers) {
  constexpr Table<LinkKind, Limit> kOwners{{Limit::interconnect, Limit::host_link, Limit::nic,
                                            Limit::uplinks, Limit::drawn_links, Limit::interconnect,
                                            Limit::servers, Limit::servers, Limit::servers}};
  const TransferSummary* transfer = main_transfer(cause, result);
  if (transfer == nullptr) return Limit::interconnect;
  // A link that is twice as fast saves up to half of the time. Where none comes near that, either
  // two links limit alike or the time is latency.
  const double worth_naming = 0.1 * (result.breakdown[cause] / result.step_time);
  const Lever* own = strongest(levers, {kOwners[transfer->link]});
  if (own != nullptr && own->gain > worth_naming) return *own->resource;
  const Lever* other = strongest(levers, {Limit::interconnect, Limit::nic, Limit::uplinks,
                                          Limit::drawn_links, Limit::host_link, Limit::servers});
  if (other != nullptr && other->gain > 2 * worth_naming) return *other->resource;
  return transfer->link_bytes / transfer->link_capacity < 0.5 * transfer->time
             ? Limit::latency
             : kOwners[transfer->link];
}

Limit limit_behind(Cause cause, const Result& result, const std::vector<Lever>& levers) {
  const auto best_of = [&](std::initializer_list<Limit> among) {
    const Lever* lever = strongest(levers, among);
    return lever != nullptr ? *lever->resource : *among.begin();
  };
  const Breakdown& parts = result.breakdown;
  switch (cause) {
    case Cause::compute:
    case Cause::optimizer:
      return cause == Cause::optimizer ? Limit::memory_bandwidth
                                       : best_of({Limit::arithmetic, Limit::memory_bandwidth});
    case Cause::recompute:
      return Limit::memory;
    case Cause::host:
      return Limit::launches;
    case Cause::input:
      return best_of({Limit::storage, Limit::host_cores});
    case Cause::offload:
      return best_of({Limit::host_link, Limit::host_cores});
    case Cause::bubble:
      return bubble_ratio(result.job) * (result.step_time - parts[cause]) > 0.5 * parts[cause]
                 ? Limit::micro_batches
                 : Limit::uneven_stages;
    default:
      return behind_traffic(cause, result, levers);
  }
}

}  // namespace

double bubble_ratio(const Job& job) {
  const PipelineShape shape = pipeline_shape(job);
  // ZB-H1 fills two thirds of the bubble with the gradients of the weights.
  return (shape.stages - 1.0) / (shape.chunks * shape.micro_batches) /
         (shape.defers_weight_gradients() ? 3 : 1);
}

const TransferSummary* main_transfer(Cause cause, const Result& result) {
  const TransferSummary* longest = nullptr;
  for (const TransferSummary& transfer : result.transfers) {
    if (cause_of(transfer.role) == cause && (longest == nullptr || transfer.time > longest->time))
      longest = &transfer;
  }
  return longest;
}

Bottleneck bottleneck_behind(Cause cause, const Result& result, const std::vector<Lever>& levers) {
  return {limit_behind(cause, result, levers), cause, result.breakdown[cause]};
}

std::optional<Bottleneck> fault_behind(Seconds loss, const Result& result,
                                       const std::vector<Lever>& levers) {
  const Lever* healed = strongest(levers, {Limit::straggler, Limit::degraded_link});
  if (healed == nullptr || healed->gain * result.step_time < 0.5 * loss) return std::nullopt;
  const std::array traffic{Cause::tensor_comm,  Cause::data_comm,   Cause::pipeline_comm,
                           Cause::context_comm, Cause::expert_comm, Cause::embedding_comm};
  return Bottleneck{
      *healed->resource,
      *healed->resource == Limit::straggler
          ? Cause::compute
          : std::ranges::max(traffic, {}, [&](Cause its) { return result.breakdown[its]; }),
      healed->gain * result.step_time};
}

Bottleneck bottleneck_of(const Result& result, const std::vector<Lever>& levers) {
  const Cause largest = std::ranges::max(all_of<Cause>(), {}, [&](Cause cause) {
    return cause == Cause::compute ? Seconds{} : result.breakdown[cause];
  });
  const Seconds loss = result.breakdown[largest];
  const Seconds large = kLargeLoss * result.step_time;
  if (const auto fault = fault_behind(std::max(loss, large), result, levers)) return *fault;
  // The slowest stage is never idle, so that its own breakdown hides what the others lose.
  for (const Lever& lever : levers) {
    const Seconds saved = lever.gain * result.step_time;
    if (lever.change.starts_with(kRebalancing) && saved >= std::max(loss, large))
      return {Limit::uneven_stages, Cause::bubble, saved};
  }
  return bottleneck_behind(loss >= large ? largest : Cause::compute, result, levers);
}

}  // namespace rehearse
