#pragma once

#include <cstdint>
#include <stdexcept>

#include "sim/units.hpp"

namespace rehearse::sim {

/// Simulated time in whole nanoseconds, so that the order of events is exact.
using Ticks = std::int64_t;

/// Thrown when a simulation cannot be held: too much simulated time, or too many tasks.
class LimitExceeded : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr double kTicksPerSecond = 1e9;
/// Half of the range, so that the sum of two legal times cannot wrap.
inline constexpr Ticks kLastTick = INT64_MAX / 2;

[[noreturn]] inline void throw_time_overflow() {
  throw LimitExceeded("one step would take more than 146 years");
}

/// Rounds up, so that a bound worked out in seconds is never above the simulated time.
inline Ticks to_ticks(Seconds time) {
  // The margin keeps 0.1 s, whose double is a hair too large, from gaining a tick.
  const double exact = time.count() * kTicksPerSecond - 1e-4;
  if (!(exact < static_cast<double>(kLastTick))) throw_time_overflow();
  if (exact <= 0) return 0;
  return static_cast<Ticks>(exact) + 1;
}

inline Seconds to_seconds(Ticks time) {
  return Seconds{static_cast<double>(time) / kTicksPerSecond};
}

inline Ticks later(Ticks time, Ticks wait) {
  if (time + wait > kLastTick) throw_time_overflow();
  return time + wait;
}

}  // namespace rehearse::sim
