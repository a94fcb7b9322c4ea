#pragma once

#include <vector>

#include "models/training/cost/layer_costs.hpp"

namespace rehearse {

/// Shares of the batch, in whole micro-batches, with which the pools finish at about the same time.
/// The first goes by their compute, and the others give slow pools less, as slow links would have
/// it. None where the batch cannot be shared out so.
std::vector<std::vector<Count>> balanced_shares(const Job& job, const LayerCosts& costs);

}  // namespace rehearse
