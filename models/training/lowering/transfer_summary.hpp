#pragma once

#include <vector>

#include "models/training/lowering/plan.hpp"

namespace rehearse {

/// All of one kind of transfer that a device of the first stage makes in a step.
struct TransferSummary {
  ProcessGroupKind group_kind;
  Operation operation;
  Algorithm algorithm;
  Precision type;
  double calls = 0;
  Bytes bytes;
  /// On an otherwise idle network.
  Seconds time;
  /// The link that limits it, and what that link carries in one direction.
  LinkKind link;
  BytesPerSecond link_capacity;
  Bytes link_bytes;
};

/// What a device of the first stage sends in one step, by communicator and operation.
std::vector<TransferSummary> summarise_transfers(const Plan& plan, const Layout& layout);

}  // namespace rehearse
