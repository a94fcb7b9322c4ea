#pragma once

#include "models/training/cost/layer_costs.hpp"

namespace rehearse {

/// The split of the layers whose slowest stage is fastest, given the output layer and slow devices.
std::vector<Count> balanced_split(const Job& job, const LayerCosts& costs);

/// Whether stages are balanced by cost unless they are given. A plain transformer splits evenly,
/// as Megatron does.
inline bool balances_stages(const Job& job) {
  const Model& model = job.workload->model;
  return model.layer_stack && (model.transformer() == nullptr || model.layer_stack->vision) &&
         job.strategy.pipeline > 1 && pipeline_shape(job).chunks == 1;
}

}  // namespace rehearse
