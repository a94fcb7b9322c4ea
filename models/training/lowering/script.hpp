#pragma once

#include <optional>
#include <vector>

#include "models/collective/folded_cluster.hpp"
#include "models/training/job/placement.hpp"

namespace rehearse {

/// What a device's time goes on. It is the label of every task.
enum class Cause : std::uint8_t {
  compute,
  recompute,
  optimizer,
  tensor_comm,
  data_comm,
  pipeline_comm,
  context_comm,
  expert_comm,
  embedding_comm,
  bubble,
  host,
  input,
  offload
};
constexpr auto names_of(Cause /*tag*/) {
  return spelled("compute", "recompute", "optimizer", "tensor_comm", "data_comm", "pipeline_comm",
                 "context_comm", "expert_comm", "embedding_comm", "bubble", "host", "input",
                 "offload");
}

constexpr Cause cause_of(Role role) {
  constexpr Table<Role, Cause> kCauses{{Cause::tensor_comm, Cause::context_comm, Cause::expert_comm,
                                        Cause::expert_comm, Cause::embedding_comm, Cause::data_comm,
                                        Cause::data_comm, Cause::data_comm, Cause::data_comm,
                                        Cause::pipeline_comm, Cause::pipeline_comm,
                                        Cause::pipeline_comm, Cause::offload}};
  return kCauses[role];
}

/// A communicator has two streams, so that what comes in need not wait for what goes out.
constexpr std::size_t lane_of(Operation operation) {
  return operation == Operation::pull || operation == Operation::from_host ? 1 : 0;
}

/// Copies to the host use the DMA engines; collectives take cores from the kernels beside them.
constexpr bool takes_cores(Role role) { return role != Role::host; }

/// A transfer that a device takes part in.
struct Move {
  Role role;
  /// 1 for the receiver of a pair.
  int seat;
  FoldedCluster::GroupId group;
  Transfer transfer;
  FoldedCluster::Choice choice;
};

/// Work on the device, a transfer, or both side by side. The device goes on when both are done.
struct Step {
  Seconds work{};
  Cause cause = Cause::compute;
  std::optional<Move> move{};
  /// What the work loses to the transfer beside it.
  Seconds interference{};
};

/// A run of blocks that nothing outside it needs to see into.
struct Segment {
  /// In order, and while the segment before is at work.
  std::vector<Move> fetches;
  std::vector<Step> steps;
  /// The segment cannot end before the host has launched it.
  Seconds launches;
  /// In order, and while later segments are at work.
  std::vector<Move> results;
};

/// What one device does for one pass of its schedule, or to close the step.
struct Script {
  std::optional<Move> receive;
  std::vector<Segment> segments;
  std::optional<Move> send;
  /// No fetch or result runs beside the device's work.
  bool blocking = false;
  /// The device waits for all its results before it goes on.
  bool drains = false;
};

}  // namespace rehearse
