#pragma once

#include "models/training/lowering/data_parallel_policy.hpp"

namespace rehearse {

/// The most that can leave one device, and one domain, of a cluster. It bounds the time of a
/// transfer from below without laying out any group.
class CommLowerBound {
 public:
  CommLowerBound(const Cluster& cluster, const Coefficients& coefficients);

  [[nodiscard]] Seconds least_time(const ProcessGrid& grid, const CommOp& op, bool alike) const;

 private:
  [[nodiscard]] PassTiming best_pass(const ProcessGrid& grid, const CommOp& op) const;
  [[nodiscard]] Seconds least_path(Operation operation, Count local, Count domains) const;

  TransferTiming timing_;
  /// False where faults, pools or drawn links leave nothing simple to say.
  bool regular_;
  bool adds_in_switch_ = false;
  Count domain_ = 1;
  BytesPerSecond local_;
  /// Of one port, and of all the ports of a scale-up domain.
  BytesPerSecond port_;
  BytesPerSecond ports_;
  BytesPerSecond host_;
  /// Of all separate servers together.
  BytesPerSecond servers_;
  Seconds local_hop_;
  Seconds remote_hop_;
  Seconds ring_step_;
  /// Of one chip; zero on other devices.
  Count torus_links_ = 0;
};

}  // namespace rehearse
