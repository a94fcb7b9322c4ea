#pragma once

#include <optional>

#include "models/training/lowering/data_parallel_policy.hpp"

namespace rehearse {

/// The most that can leave one device, and one domain, of a cluster. It bounds the time of a
/// transfer from below without laying out any group.
class CommLowerBound {
 public:
  /// The cluster must outlive it.
  CommLowerBound(const Cluster& cluster, const Coefficients& coefficients);

  /// The least time for which a site's link carries the gradients of a step's last micro-batch,
  /// under any sharding. `held` is what one device of each stage has.
  [[nodiscard]] Seconds gradients_between_sites(const Job& job,
                                                const std::vector<Footprint>& held) const;

  /// Either gradients or activations cross between sites. This is the least time for either, with
  /// these degrees.
  [[nodiscard]] Seconds step_between_sites(Job job, const LayerCosts& costs) const;

 private:
  friend class GridBound;

  [[nodiscard]] PassTiming best_pass(const ProcessGrid& grid, const CommOp& op) const;
  [[nodiscard]] PassTiming within_sites(const ProcessGrid& grid, const CommOp& op) const;
  /// What a byte of a pass takes on the link of a site.
  [[nodiscard]] Seconds between_sites(const ProcessGrid& grid, const CommOp& op) const;
  [[nodiscard]] Seconds least_path(Operation operation, Count local, Count domains) const;

  /// Of `size` chips whose ranks are `stride` apart, if they form a box.
  [[nodiscard]] std::optional<PassTiming> on_torus(const ProcessGrid& grid, Operation operation,
                                                   Count stride, Count size) const;

  const Cluster& cluster_;
  TransferTiming timing_;
  /// False where faults, unlike nodes or drawn links leave nothing simple to say.
  bool regular_;
  bool adds_in_switch_ = false;
  Count domain_ = 1;
  BytesPerSecond local_;
  /// Of one port, and of all the ports of a scale-up domain.
  BytesPerSecond port_;
  BytesPerSecond ports_;
  BytesPerSecond host_;
  BytesPerSecond site_link_;
  /// Of all separate servers together.
  BytesPerSecond servers_;
  Seconds local_hop_;
  Seconds remote_hop_;
  Seconds ring_step_;
  /// Of one chip; zero on other devices.
  Count torus_links_ = 0;
  BytesPerSecond torus_link_;
  /// Every device of a domain has the same way out, so that its groups send at the same time.
  bool is_symmetric_ = false;
  double crowding_ = 0;
  double exchange_overhead_;
};

/// The bound for one job's groups, each of which is worked out once.
class GridBound {
 public:
  GridBound(const CommLowerBound& cluster, const Job& job) : cluster_(cluster), grid_(job) {}

  [[nodiscard]] Seconds least_time(const CommOp& op, bool alike);
  /// What the bytes of all of a stage's groups take on the link of a site.
  [[nodiscard]] Seconds between_sites(const CommOp& op) const {
    return cluster_.between_sites(grid_, op) * op.transfer.bytes.count() *
           passes_of(op.transfer.operation);
  }
  /// For a send from this stage: zero unless it goes to another site.
  [[nodiscard]] Seconds send_between_sites(const CommOp& op, Count stage) const;

 private:
  const CommLowerBound& cluster_;
  ProcessGrid grid_;
  /// A group carries two operations at most, but for a host's copies.
  Table<ProcessGroupKind, std::array<std::optional<std::pair<Operation, PassTiming>>, 2>> known_;
};

}  // namespace rehearse
