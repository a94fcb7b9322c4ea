#pragma once

#include <vector>

#include "models/collective/link_loads.hpp"
#include "models/training/job/job.hpp"
#include "models/training/job/process_grid.hpp"

namespace rehearse {

/// Which device plays which part in a strategy. Ranks count through `strategy.order`; on a TPU
/// they are laid out so that each degree takes whole axes where it can.
class Placement {
 public:
  /// The cluster must outlive it.
  Placement(const ProcessGrid& grid, const Cluster& cluster);
  explicit Placement(const Job& job) : Placement(ProcessGrid(job), *job.cluster) {}

  [[nodiscard]] Count stage_of(Count device) const;

  /// The shortest shift along the data axis under which plan and network both repeat.
  [[nodiscard]] Period period(const Network& network) const;
  [[nodiscard]] Period no_period() const { return {devices_, devices_}; }

  /// The groups for each `ProcessGroupKind`, in order.
  [[nodiscard]] std::vector<ProcessGroups> process_groups(Period period) const;

 private:
  /// Groups of `size` ranks that are `stride` apart, counting along `axes` alone.
  struct ProcessGroupSpec {
    ProcessGroupKind group_kind;
    std::vector<Axis> axes;
    Count stride;
    Count size;
    std::vector<Operation> operations;
  };

  void add_spec(ProcessGroupKind group_kind, std::vector<Operation> operations);
  void lay_out_torus(const Torus& torus);
  [[nodiscard]] bool repeats(const ProcessGroupSpec& spec, Count replicas) const;
  [[nodiscard]] std::vector<Group> groups_of(const ProcessGroupSpec& spec, Period period) const;
  [[nodiscard]] ProcessGroups pairs(Count stages_on, Operation operation, Period period) const;
  [[nodiscard]] Count coordinate(Count rank, Axis axis) const {
    return rank / strides_[axis] % grid_.sizes[axis];
  }
  [[nodiscard]] Count device_of(Count rank) const;

  ProcessGrid grid_;
  const Cluster& cluster_;
  Count devices_;

  Table<Axis, Count> strides_;
  std::vector<ProcessGroupSpec> specs_;
  /// Within one TPU slice; empty elsewhere.
  std::vector<Count> chip_of_rank_;
  std::vector<Count> rank_of_chip_;
};

/// The pairs of stage and pool that occur, in that order.
std::vector<std::pair<Count, std::size_t>> stages_on_pools(const Job& job);

}  // namespace rehearse
