#include "models/network/torus_grid.hpp"

#include <algorithm>

#include <boost/graph/grid_graph.hpp>

namespace rehearse {
namespace {

using Grid = boost::grid_graph<TorusGrid::kAxes, Count>;

}  // namespace

TorusGrid::TorusGrid(const Torus& torus) {
  std::ranges::copy(torus.shape, lengths_.begin());
  std::copy(torus.wraps.begin(), torus.wraps.end(), wraps_.begin());
}

TorusGrid::Point TorusGrid::point_of(Count chip) const {
  return {chip % lengths_[0], chip / lengths_[0] % lengths_[1], chip / (lengths_[0] * lengths_[1])};
}

Count TorusGrid::chip_at(const Point& point) const {
  return point[0] + lengths_[0] * (point[1] + lengths_[1] * point[2]);
}

Count TorusGrid::route(Count from, Count to, std::vector<Hop>& hops) const {
  const Grid grid({{lengths_[0], lengths_[1], lengths_[2]}}, {{wraps_[0], wraps_[1], wraps_[2]}});
  const auto number = [&](Grid::vertex_descriptor at) { return chip_at({at[0], at[1], at[2]}); };
  const auto walk = [&](Grid::vertex_descriptor at, std::size_t axis, Count steps, bool upward,
                        double share) {
    const auto port = static_cast<Count>(2 * axis + (upward ? 0 : 1));
    for (Count step = 0; step < steps; ++step) {
      const auto next = upward ? grid.next(at, axis) : grid.previous(at, axis);
      hops.push_back({number(at), port, number(next), share});
      at = next;
    }
  };
  const Point start = point_of(from);
  const Point goal = point_of(to);
  Grid::vertex_descriptor at{{start[0], start[1], start[2]}};
  Count length = 0;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (at[axis] == goal[axis]) continue;
    const Count up = (goal[axis] - at[axis] + lengths_[axis]) % lengths_[axis];
    const Count down = lengths_[axis] - up;
    const bool go_up = wraps_[axis] ? up <= down : goal[axis] > at[axis];
    const bool go_down = wraps_[axis] ? down <= up : !go_up;
    const double share = go_up && go_down ? 0.5 : 1;
    if (go_up) walk(at, axis, up, true, share);
    if (go_down) walk(at, axis, down, false, share);
    length += go_up ? up : down;
    at[axis] = goal[axis];
  }
  return length;
}

}  // namespace rehearse
