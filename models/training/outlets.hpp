#pragma once

#include "models/training/duties.hpp"

namespace rehearse {

/// The most that can leave one device, and one island, of a cluster. It bounds the time of a
/// transfer from below without laying out any group.
class Outlets {
 public:
  Outlets(const Cluster& cluster, const Coefficients& coefficients);

  [[nodiscard]] Seconds least_time(const Strategy& strategy, const Errand& errand) const;

 private:
  /// False where faults, pools or drawn links leave nothing simple to say.
  bool regular_;
  bool adds_in_switch_ = false;
  Count island_ = 1;
  BytesPerSecond local_;
  /// Of one port, and of all the ports of an island.
  BytesPerSecond port_;
  BytesPerSecond ports_;
  BytesPerSecond host_;
  Seconds launch_;
};

}  // namespace rehearse
