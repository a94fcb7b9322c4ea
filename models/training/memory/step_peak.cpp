#include "models/training/memory/step_peak.hpp"

#include <algorithm>

namespace rehearse {
namespace {

/// The forward pass holds the logits, their fp32 copy and its log-softmax, but no gradient yet.
constexpr double kForwardShareOfLoss = 10.0 / 12;

/// `foreach` holds the square roots of all the second moments at once.
Bytes optimizer_temporary(const Job& job, const MemoryReport& stage) {
  const Optimizer optimizer = job.workload->optimizer;
  const bool holds = job.stack.framework->optimizer_kernel == OptimizerKernel::foreach &&
                     optimizer == Optimizer::adam && stage.parts[MemoryPart::optimizer] > Bytes{};
  const StateWidths widths = state_widths(job);
  return holds ? stage.parts[MemoryPart::optimizer] * (widths.gradient / widths.optimizer)
               : Bytes{};
}

}  // namespace

void add_transients(const Job& job, const Footprint& held, const Transients& transients,
                    MemoryReport& stage) {
  auto& parts = stage.parts;
  // The logits are freed before the first layer is rebuilt and differentiated.
  parts[MemoryPart::logits] = transients.logits;
  parts[MemoryPart::activations] =
      transients.saved + std::max(Bytes{}, transients.in_layer - transients.logits);
  // A master copy comes with a buffer of gradients that always stays.
  if (!is_plain_loop(job.stack)) return;

  // Without accumulation, gradients appear only as the backward pass frees the activations.
  const bool accumulates = micro_batch_count(job) > 1;
  const Bytes gradients = parts[MemoryPart::gradients] - held.tables.gradients;
  const Bytes absent = accumulates ? Bytes{} : gradients;
  // A new gradient stands beside the old one until it is added to it. Sharding has a buffer for
  // that.
  const bool is_whole =
      effective_sharding(job.strategy) < Sharding::gradients || replica_count(job.strategy) == 1;
  const Bytes tensor = is_whole ? held.largest_tensor * state_widths(job).gradient : Bytes{};
  const Model& model = job.workload->model;
  const bool is_tied = has_tied_embeddings(model) && predicts_tokens(model);
  const Bytes tied = is_tied && accumulates ? tensor : Bytes{};

  const Bytes in_loss =
      transients.saved +
      std::max(transients.logits, transients.logits * kForwardShareOfLoss + transients.casts) -
      absent;
  const Bytes in_output =
      transients.saved + held.logits * working_width(job.stack.precision) + tensor - absent;
  const Bytes in_last_layer =
      transients.saved + transients.in_layer + (accumulates ? tied : tensor) - absent;
  const Bytes in_first_layer = held.largest_saved + held.largest_temporary + tied -
                               (accumulates || is_tied ? Bytes{} : tensor);
  const Bytes in_embedding = tensor * ((is_tied ? 2 : 0) + (accumulates ? 1 : 0));
  const Bytes in_passes = std::max({in_loss, in_output, in_last_layer, in_first_layer, Bytes{}});

  parts[MemoryPart::logits] = std::min(transients.logits, in_passes);
  parts[MemoryPart::activations] = in_passes - parts[MemoryPart::logits];
  // By the update, FSDP has freed what it gathers and sends.
  const Bytes freed = parts[MemoryPart::gathered] > Bytes{}
                          ? parts[MemoryPart::gathered] + parts[MemoryPart::buffers]
                          : Bytes{};
  parts[MemoryPart::buffers] +=
      std::max({in_embedding, optimizer_temporary(job, stage) - freed, in_passes}) - in_passes;
}

}  // namespace rehearse
