#include <fmt/format.h>

#include "tools/analysis/explain/explanation.hpp"
#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

Estimate of_compute(const Result& result) {
  const Count batch = result.job.workload->global_batch;
  const Count devices = device_count(*result.job.cluster);
  return {TimeCategory::compute,
          fmt::format("{} samples of {} each, on {} x {}/s", exact_text(batch),
                      flops_text(result.facts.flops_per_sample), exact_text(devices),
                      flops_text(result.peak * Seconds{1} / devices)),
          result.facts.flops_per_sample * batch / result.peak};
}

Estimate of_traffic(TimeCategory category, const TransferSummary& transfer) {
  return {category,
          fmt::format("the {} of {} puts {} on the busiest {}, at {}",
                      operation_phrase(transfer.operation), size_text(transfer.bytes),
                      size_text(transfer.link_bytes), name_of(transfer.link),
                      rate_text(transfer.link_capacity)),
          transfer.link_bytes / transfer.link_capacity};
}

Estimate of_bubble(const Result& result) {
  const PipelineShape shape = pipeline_shape(result.job).one_flush();
  Seconds passes;
  for (const TimeCategory category :
       {TimeCategory::compute, TimeCategory::recompute, TimeCategory::tensor_comm,
        TimeCategory::expert_comm, TimeCategory::context_comm})
    passes += result.breakdown[category];
  std::string parts = fmt::format("{} micro-batches", exact_text(shape.micro_batches));
  if (shape.chunks > 1) parts = fmt::format("({} x {} chunks)", parts, shape.chunks);
  return {TimeCategory::bubble,
          fmt::format("({} stages - 1) / {}{} x {} of passes", shape.stages, parts,
                      shape.defers_weight_gradients() ? " / 3" : "", time_text(passes)),
          passes * bubble_ratio(result.job)};
}

void add_input(const Job& job, std::vector<Estimate>& estimates) {
  const InputPipeline& input = job.workload->input;
  const Count batch = job.workload->global_batch;
  if (input.storage_bandwidth) {
    estimates.push_back(
        {TimeCategory::input,
         fmt::format("{} samples x {} / {} of storage", exact_text(batch),
                     size_text(*input.bytes_per_sample), rate_text(*input.storage_bandwidth)),
         *input.bytes_per_sample * batch / *input.storage_bandwidth});
  }
  if (!input.cpu_per_sample) return;
  const double cores = loader_cores(job, job.cluster->pools.front().machine);
  estimates.push_back({TimeCategory::input,
                       fmt::format("{} samples x {} / {} host cores", exact_text(batch),
                                   time_text(*input.cpu_per_sample), number_text(cores)),
                       *input.cpu_per_sample * batch / cores});
}

}  // namespace

std::vector<Estimate> estimates_of(const Result& result) {
  if (result.rollout) {
    const Count longest = result.job.workload->generation.longest_response();
    return {{TimeCategory::generation,
             fmt::format("the longest response alone, {} tokens x {}", exact_text(longest),
                         time_text(result.rollout->last_token)),
             result.rollout->last_token * longest}};
  }
  std::vector<Estimate> estimates{of_compute(result)};
  for (const TimeCategory category : all_of<TimeCategory>()) {
    const TransferSummary* transfer = main_transfer(category, result);
    if (transfer != nullptr && transfer->bytes > Bytes{})
      estimates.push_back(of_traffic(category, *transfer));
  }
  if (result.job.strategy.pipeline > 1) estimates.push_back(of_bubble(result));
  add_input(result.job, estimates);
  return estimates;
}

}  // namespace rehearse
