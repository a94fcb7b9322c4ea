#pragma once

#include <vector>

#include "models/names.hpp"

namespace rehearse {

/// The responses of a batch, in groups that end within the same stride of tokens.
struct ResponseLengths {
  /// All equally long.
  explicit ResponseLengths(double length);
  /// Log-normal up to the cap, with this standard deviation of the logarithm. A share of them
  /// never ends, and runs to the cap.
  ResponseLengths(double mean, double cap, double spread, double endless);

  double stride;
  /// The share that goes on at the start of each stride, and in the mean over it.
  std::vector<double> at_start;
  std::vector<double> alive;
};

}  // namespace rehearse
