#pragma once

#include <cmath>

#include "sim/units.hpp"

namespace rehearse {

/// Four times in five, the real time lies between the prediction over `below` and the prediction
/// times `above`. Jobs are more often slower than faster.
struct TimeRange {
  double below = 1;
  double above = 1;

  [[nodiscard]] Seconds low(Seconds time) const { return time / below; }
  [[nodiscard]] Seconds high(Seconds time) const { return time * above; }
  /// The factor of a symmetric range that is as wide.
  [[nodiscard]] double width() const { return std::sqrt(below * above); }
};

}  // namespace rehearse
