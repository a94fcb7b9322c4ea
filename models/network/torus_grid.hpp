#pragma once

#include <array>
#include <vector>

#include "models/hardware/cluster.hpp"

namespace rehearse {

/// The chips of one TPU slice as a grid, with the first axis innermost in their numbering.
class TorusGrid {
 public:
  static constexpr std::size_t kAxes = 3;
  using Point = std::array<Count, kAxes>;

  /// Leaving `chip` through port `2 * axis`, upward, or `2 * axis + 1`, downward.
  struct Hop {
    Count chip;
    Count port;
    Count next_chip;
    double share;
  };

  explicit TorusGrid(const Torus& torus);

  [[nodiscard]] Count chips() const { return lengths_[0] * lengths_[1] * lengths_[2]; }
  [[nodiscard]] Count length(std::size_t axis) const { return lengths_[axis]; }
  [[nodiscard]] bool wraps(std::size_t axis) const { return wraps_[axis]; }
  [[nodiscard]] Point point_of(Count chip) const;
  [[nodiscard]] Count chip_at(const Point& point) const;

  /// Appends the route that corrects one axis after another, each the shorter way round and half
  /// each way when both are as long. Returns its length.
  Count route(Count from, Count to, std::vector<Hop>& hops) const;

 private:
  Point lengths_{1, 1, 1};
  std::array<bool, kAxes> wraps_{};
};

}  // namespace rehearse
