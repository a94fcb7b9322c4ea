#pragma once

#include "models/training/cost/layer_costs.hpp"

namespace rehearse {

/// The split of the layers whose slowest stage is fastest, given the output layer and slow devices.
std::vector<Count> balanced_split(const Job& job, const LayerCosts& costs);

}  // namespace rehearse
