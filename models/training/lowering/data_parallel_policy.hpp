#pragma once

#include "models/training/cost/stages.hpp"
#include "models/training/lowering/pass_program.hpp"

namespace rehearse {

/// The speed of the slowest healthy device, as a share of the usual.
double pace_of(const SoftwareStack& stack, const Cluster& cluster, const Coefficients& c);

/// The coefficients of a step that belong to no operator and no link.
struct StepConstants {
  StepConstants(const SoftwareStack& stack, const Cluster& cluster,
                const Coefficients& coefficients);

  /// The speed of the slowest of the cluster's healthy devices, which all the others wait for.
  double pace;
  Seconds per_step;
  Seconds per_pass;
  Seconds per_collective;
  Seconds per_sharded_tensor;
  Seconds per_sharded_unit;
  Seconds per_negotiated_tensor;

  double host_sharpness;
  double optimizer_traffic;
  BytesPerSecond host_update_rate;
  /// The part of an overlapped transfer's time that the kernels beside it lose.
  double interference;
  /// With `overlap_tensor`, and without it.
  double hidden_tensor_share;
  double unasked_tensor_share;
  double hidden_expert_share;
  /// What each doubling of a shard group's nodes adds to the waits of its rings, and to
  /// their data's time.
  double loaded_step;
  double shared_fabric;
  double skew_in_domain;
  double skew_across_domains;
};

/// A transfer, and the communicator that carries it.
struct CommOp {
  ProcessGroupKind group_kind;
  Transfer transfer;

  bool operator==(const CommOp&) const = default;
};
using CommOps = std::vector<CommOp>;

/// What a strategy asks of a device besides running its layers: which state moves, and when.
class DataParallelPolicy {
 public:
  DataParallelPolicy(const Job& job, const StepConstants& constants);

  /// Weights are gathered or loaded for every pass, or else only for the first of a step.
  [[nodiscard]] bool fetches_every_pass() const { return fetches_every_pass_; }
  [[nodiscard]] bool fetches_first_pass() const { return gathers_updates_ && gather_overlaps_; }
  [[nodiscard]] bool reduces_every_pass() const { return reduces_every_pass_; }
  /// Otherwise the gradients are reduced when the step closes.
  [[nodiscard]] bool reduces_in_last_pass() const { return reduces_every_pass_ || overlaps_; }
  /// Whether the device waits while state moves.
  [[nodiscard]] bool blocks() const { return blocks_; }
  /// State moves in pieces of at least this size.
  [[nodiscard]] Bytes bucket() const { return bucket_; }

  void add_weight_fetch(const Footprint& blocks, CommOps& ops) const;
  /// `last` is for the step's last micro-batch.
  void add_reduction(const Footprint& blocks, bool last, CommOps& ops) const;
  /// What is reduced between the last pass and the optimizer.
  void add_late_reduction(const Footprint& blocks, CommOps& ops) const;
  /// What has to move once the optimizer has run.
  void add_update(const Footprint& blocks, CommOps& ops) const;

  [[nodiscard]] Seconds optimizer_time(const Footprint& blocks, const Machine& machine,
                                       const DeviceModel& device) const;
  /// What one device sends to the next stage after `block`.
  [[nodiscard]] Bytes boundary_bytes(const Block& block) const;

 private:
  [[nodiscard]] bool moves_by_tensor() const {
    return gathers_every_pass_ && job_.stack.framework->gathers_by_tensor;
  }
  [[nodiscard]] double shard_of(const Table<ParameterGroup, double>& amounts) const;
  [[nodiscard]] Transfer in_buckets(Operation operation, Bytes bytes,
                                    const Footprint& blocks) const;
  [[nodiscard]] CommOp among_shards(ParameterGroup group, Operation operation, Bytes bytes,
                                    const Footprint& blocks) const;
  void add_gathers(const Footprint& blocks, bool with_frozen, CommOps& ops) const;

  const Job& job_;
  const StepConstants& constants_;
  Table<ParameterGroup, Replication> replication_;
  StateWidths widths_;
  Table<ParameterGroup, Congestion> among_shards_;
  Bytes bucket_;
  bool gathers_every_pass_;
  bool fetches_every_pass_;
  bool reduces_every_pass_;
  bool gathers_updates_;
  bool gather_overlaps_;
  bool overlaps_;
  bool blocks_;
  bool sums_copies_late_;
};

}  // namespace rehearse
