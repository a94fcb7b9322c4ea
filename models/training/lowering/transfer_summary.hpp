#pragma once

#include "models/training/result.hpp"

namespace rehearse {

/// What a device of the first stage sends in one step, by communicator and operation.
std::vector<TransferSummary> summarise_transfers(const Plan& plan, const Layout& layout);

}  // namespace rehearse
