#pragma once

#include "tools/analysis/advise/plan_choice.hpp"

namespace rehearse {

/// How far it pays to add devices of one machine type.
struct Scaling {
  /// From the fewest devices on. Each is the fastest with at most half of those of the next.
  std::vector<Result> points;
  /// The point up to which a doubling adds at most a quarter to the device-hours.
  std::size_t last_paying = 0;
};

/// Halves the devices of the fastest plan on this one's machine until it finds a doubling that
/// pays.
std::optional<Scaling> scaling_of(const Result& plan, Scenario scenario, const Offers& offers,
                                  const Context& context);

}  // namespace rehearse
