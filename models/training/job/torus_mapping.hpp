#pragma once

#include <vector>

#include "models/training/job/process_grid.hpp"

namespace rehearse {

/// One digit of a rank within a TPU slice: `length` chips along an axis, `stride` apart.
struct TorusDigit {
  std::size_t axis;
  Count length;
  Count stride;
};

/// From the digit that changes fastest on. Each degree takes whole axes where it can.
std::vector<TorusDigit> torus_digits(const ProcessGrid& grid, const Torus& torus);

}  // namespace rehearse
