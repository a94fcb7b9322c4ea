#include "models/training/job/torus_mapping.hpp"

#include <algorithm>
#include <numeric>

namespace rehearse {

std::vector<TorusDigit> torus_digits(const ProcessGrid& grid, const Torus& torus) {
  std::vector<Count> degrees;
  for (const Axis axis : grid.order) {
    const Count shards = grid.replication[ParameterGroup::dense].shards;
    const Count inner =
        axis == Axis::data
            ? std::gcd(grid.sizes[axis], shards / std::gcd(shards, grid.sizes[Axis::context]))
            : grid.sizes[axis];
    degrees.insert(degrees.end(), {inner, grid.sizes[axis] / inner});
  }
  std::vector<Count> unused = torus.shape;
  std::vector<TorusDigit> digits;
  const auto take = [&](std::size_t axis, Count length) {
    if (length > 1) digits.push_back({axis, length, torus.shape[axis] / unused[axis]});
    unused[axis] /= length;
    return length;
  };
  for (Count degree : degrees) {
    const auto exact = std::ranges::find(unused, degree);
    if (exact != unused.end()) degree /= take(exact - unused.begin(), degree);
    for (std::size_t axis = 0; axis < unused.size(); ++axis) {
      degree /= take(axis, std::gcd(degree, unused[axis]));
    }
  }
  return digits;
}

}  // namespace rehearse
