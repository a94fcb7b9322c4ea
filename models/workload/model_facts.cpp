#include "models/workload/model_facts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "models/workload/blocks.hpp"
#include "models/workload/phases.hpp"

namespace rehearse {
namespace {

double backward_flops_factor(const Operator& op) {
  if (op.forward_only) return 0;
  if (op.reads_data) return op.has_weight_gradient() ? 1 : 0;
  if (op.kind == OperatorKind::plain) return op.backward_factor;
  return op.kind == OperatorKind::linear && !op.has_weight_gradient() ? 1 : 2;
}

/// Saturates, so that an absurd model can be refused by its count.
Count whole(double count) { return std::llround(std::min(count, 1e18)); }

}  // namespace

ModelFacts facts_of(const Workload& workload) {
  const FrameworkProfile* framework = workload.frameworks[DeviceKind::gpu];
  LayerCode code = framework != nullptr ? framework->layers : LayerCode{};
  code.skips_masked_work = true;
  const Blocks blocks = blocks_of(workload, {.length = filled_length(workload), .code = code});
  ModelFacts facts;
  double trainable = 0;
  double frozen = 0;
  double in_adapters = 0;
  double in_experts = 0;
  for (const Blocks::Run& run : blocks.runs) {
    const Block& block = blocks.kinds[run.kind];
    trainable += block.tables.parameters * run.count;
    for (const Operator& op : block.operators) {
      trainable += op.trainable * run.count;
      frozen += op.frozen * run.count;
      if (op.is_adapter) in_adapters += op.trainable * run.count;
      if (op.group == ParameterGroup::expert) in_experts += (op.trainable + op.frozen) * run.count;
      facts.forward_flops_per_sample += op.flops * run.count;
      const Flops both_ways = op.flops * run.count * (1 + backward_flops_factor(op));
      facts.flops_per_sample += both_ways + (op.in_reference ? op.flops * run.count : Flops{});
      facts.masked_flops_per_sample +=
          op.masked_flops * run.count * (1 + backward_flops_factor(op));
    }
  }
  const Flops training = std::exchange(facts.flops_per_sample, {});
  for (const PhaseWork& work : phases_of(workload)) {
    if (work.kind == PhaseWork::Kind::train) facts.flops_per_sample += training;
    if (work.kind == PhaseWork::Kind::generate ||
        (work.kind == PhaseWork::Kind::forward && !work.is_interleaved))
      facts.flops_per_sample += facts.forward_flops_per_sample;
  }
  facts.trainable_parameters = whole(trainable);
  facts.parameters = facts.active_parameters = whole(frozen + (trainable - in_adapters));
  if (const Experts* experts = experts_of(workload.model))
    facts.active_parameters -=
        whole(in_experts) / experts->count * (experts->count - experts->per_token);
  return facts;
}

std::vector<double> server_shares(const Workload& workload, Count servers) {
  const Blocks blocks = blocks_of(workload, Split{});
  std::vector<double> tensors;
  for (const Blocks::Run& run : blocks.runs) {
    for (const Operator& op : blocks.kinds[run.kind].operators) {
      if (op.trainable > 0) tensors.insert(tensors.end(), run.count, op.trainable);
    }
  }
  std::ranges::sort(tensors, std::greater<>());
  const double total = std::accumulate(tensors.begin(), tensors.end(), 0.0);
  std::vector<double> shares(servers);
  for (const double tensor : tensors) *std::ranges::min_element(shares) += tensor / total;
  return shares;
}

}  // namespace rehearse
