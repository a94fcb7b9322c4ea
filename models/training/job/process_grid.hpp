#pragma once

#include <compare>
#include <cstdint>

#include "models/training/job/job.hpp"

namespace rehearse {

/// What a communicator is for.
enum class ProcessGroupKind : std::uint8_t {
  tensor,
  context,
  expert,
  expert_tensor,
  embedding,
  /// The devices that share one copy of the dense parameters, and those with the same shard.
  shards,
  copies,
  expert_shards,
  expert_copies,
  /// Under DiLoCo, those that hold the same part of the model in each site.
  sites,
  next_stage,
  previous_stage,
  tied_embedding,
  host
};
constexpr auto names_of(ProcessGroupKind /*tag*/) {
  return spelled("tensor", "context", "expert", "expert tensor", "embedding", "shards", "replicas",
                 "expert shards", "expert replicas", "sites", "next stage", "previous stage",
                 "tied embedding", "host");
}

/// Groups of `size` ranks that are `stride` apart, counting along the axes from `first` to `last`.
struct GroupShape {
  Axis first = Axis::tensor;
  Axis last = Axis::tensor;
  Count stride = 1;
  Count size = 1;
};

/// All that decides which devices talk to which. It is all that a layout sees of a strategy, and
/// so also the key under which that layout is kept.
struct ProcessGrid {
  explicit ProcessGrid(const Job& job);
  auto operator<=>(const ProcessGrid&) const = default;

  /// Groups of one for the kinds that are pairs or lone devices.
  [[nodiscard]] GroupShape shape_of(ProcessGroupKind group_kind) const;

  Table<Axis, Count> sizes;
  AxisOrder order;
  Count expert;
  Count expert_tensor;
  Table<ParameterGroup, Replication> replication;
  Algorithm collective;
  Sync sync;
  Count islands;
  bool has_experts;
  bool has_tables;
  bool sharded_tables;
  /// The first stage and the last each hold a copy of one matrix.
  bool tied_embeddings;
  /// The last stage and the first are neighbours.
  bool circular;
  bool offloads;
};

}  // namespace rehearse
