#pragma once

#include <doctest/doctest.h>

#include "tests/support/harness.hpp"

namespace rehearse::testing {

/// A relative tolerance: Approx's own default has an absolute part that hides microseconds.
inline doctest::Approx near(double value, double tolerance = 1e-6) {
  return doctest::Approx(value).epsilon(tolerance).scale(0);
}

}  // namespace rehearse::testing
