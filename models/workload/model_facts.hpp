#pragma once

#include <vector>

#include "models/workload/workload.hpp"

namespace rehearse {

/// What holds of a workload on any hardware. Adapters count only as trainable parameters.
struct ModelFacts {
  Count parameters = 0;
  /// Without the routed experts that a token does not visit.
  Count active_parameters = 0;
  Count trainable_parameters = 0;
  /// The matrix work of all phases, without recomputation. Causal attention counts by half.
  Flops flops_per_sample;
  Flops forward_flops_per_sample;
  /// What counting the masked half of causal attention would add.
  Flops masked_flops_per_sample;
};

ModelFacts facts_of(const Workload& workload);

/// The part of the gradients on each parameter server, when whole tensors are placed, largest
/// first, on the server that holds least.
std::vector<double> server_shares(const Workload& workload, Count servers);

}  // namespace rehearse
