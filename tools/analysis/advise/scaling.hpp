#pragma once

#include "tools/analysis/advise/follow_up_search.hpp"

namespace rehearse {

/// How far it pays to add devices of one machine type.
struct Scaling {
  /// From the fewest devices on. Each is the fastest with at most half of those of the next.
  std::vector<Result> points;
  /// The point up to which a doubling adds at most a quarter to the device-hours.
  std::size_t last_paying = 0;
};

/// Halves the devices of a plan until it finds a doubling that pays.
std::optional<Scaling> scaling_of(const Result& plan, FollowUpSearch& follow_up);

}  // namespace rehearse
