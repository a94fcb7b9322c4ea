#pragma once

#include <optional>
#include <vector>

#include "models/collective/folded_cluster.hpp"
#include "models/training/job/placement.hpp"

namespace rehearse {

/// What a device's time goes on. It is the label of every task.
enum class TimeCategory : std::uint8_t {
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
  offload,
  generation,
  /// What responses of unequal length add to it.
  tail,
  log_probs,
  weight_sync,
  rewards
};
constexpr auto names_of(TimeCategory /*tag*/) {
  return spelled("compute", "recompute", "optimizer", "tensor_comm", "data_comm", "pipeline_comm",
                 "context_comm", "expert_comm", "embedding_comm", "bubble", "host", "input",
                 "offload", "generation", "tail", "log_probs", "weight_sync", "rewards");
}

constexpr TimeCategory category_of(ProcessGroupKind group_kind) {
  constexpr Table<ProcessGroupKind, TimeCategory> kCategories{
      {TimeCategory::tensor_comm, TimeCategory::context_comm, TimeCategory::expert_comm,
       TimeCategory::expert_comm, TimeCategory::embedding_comm, TimeCategory::data_comm,
       TimeCategory::data_comm, TimeCategory::data_comm, TimeCategory::data_comm,
       TimeCategory::data_comm, TimeCategory::pipeline_comm, TimeCategory::pipeline_comm,
       TimeCategory::pipeline_comm, TimeCategory::offload}};
  return kCategories[group_kind];
}

/// A communicator has two streams, so that what comes in need not wait for what goes out.
constexpr std::size_t comm_stream_of(Operation operation) {
  return operation == Operation::pull || operation == Operation::from_host ? 1 : 0;
}

/// Copies to the host use the DMA engines; collectives take cores from the kernels beside them.
constexpr bool takes_cores(ProcessGroupKind group_kind) {
  return group_kind != ProcessGroupKind::host;
}

inline constexpr std::size_t kTags = 2;

/// A transfer that a device takes part in.
struct CommCall {
  ProcessGroupKind group_kind;
  /// 1 for the receiver of a pair.
  int seat;
  FoldedCluster::GroupId group;
  Transfer transfer;
  FoldedCluster::Choice choice;
  /// Calls match in order within a tag. Activations and gradients may go between the same two
  /// stages in another order than they are awaited in.
  std::size_t tag = 0;
};

/// Work on the device, a transfer, or both side by side. The device goes on when both are done.
struct Step {
  Seconds work{};
  TimeCategory category = TimeCategory::compute;
  std::optional<CommCall> call{};
  /// What the work loses to the transfer beside it.
  Seconds interference{};
  /// What a straggler takes longer for the same work.
  Seconds lag{};
};

/// A run of blocks that nothing outside it needs to see into.
struct Segment {
  /// In order, and while the segment before is at work.
  std::vector<CommCall> fetches;
  std::vector<Step> steps;
  /// The segment cannot end before the host has launched it.
  Seconds launches;
  /// In order, and while later segments are at work.
  std::vector<CommCall> results;
};

/// What one device does for one pass of its schedule, or to close the step.
struct PassProgram {
  std::optional<CommCall> receive;
  /// On a long cable, what has left the sender is still on its way while the next is sent.
  sim::Ticks flight = 0;
  std::vector<Segment> segments;
  std::optional<CommCall> send;
  /// No fetch or result runs beside the device's work.
  bool blocking = false;
  /// The device waits for all its results before it goes on.
  bool drains = false;
};

}  // namespace rehearse
