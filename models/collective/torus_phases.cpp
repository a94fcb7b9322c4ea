// The per-axis phases of phases.hpp. Their times on an idle slice are those of
// https://jax-ml.github.io/scaling-book/sharding/.
#include <algorithm>
#include <optional>

#include "models/collective/phases.hpp"

namespace rehearse {
namespace {

/// Members of a slice that stand at every combination of some coordinates on each axis.
class Box {
 public:
  static std::optional<Box> of(DomainPartition::Members members, const TorusGrid& grid) {
    Box box(grid, members.front() - members.front() % grid.chips());
    std::size_t volume = 1;
    for (std::size_t axis = 0; axis < TorusGrid::kAxes; ++axis) {
      std::vector<bool> used(grid.length(axis));
      for (const Count device : members) used[box.point_of(device)[axis]] = true;
      for (Count at = 0; at < grid.length(axis); ++at) {
        if (used[at]) box.stops_[axis].push_back(at);
      }
      volume *= box.stops_[axis].size();
    }
    if (volume != members.size()) return std::nullopt;
    return box;
  }

  [[nodiscard]] Count stops(std::size_t axis) const {
    return static_cast<Count>(stops_[axis].size());
  }
  [[nodiscard]] Count stride(std::size_t axis) const { return stops_[axis][1] - stops_[axis][0]; }
  [[nodiscard]] bool closes_ring(std::size_t axis) const {
    return grid_->wraps(axis) && stops(axis) * stride(axis) == grid_->length(axis);
  }
  /// In links: a closed ring has two, and members that stand apart share theirs with other groups.
  [[nodiscard]] double bandwidth(std::size_t axis) const {
    return stops(axis) < 2 ? 0 : (closes_ring(axis) ? 2.0 : 1.0) / stride(axis);
  }
  [[nodiscard]] Count neighbour(Count device, std::size_t axis, Count steps) const {
    TorusGrid::Point point = point_of(device);
    const auto here = std::ranges::lower_bound(stops_[axis], point[axis]) - stops_[axis].begin();
    point[axis] = stops_[axis][(here + steps) % stops(axis)];
    return first_device_ + grid_->chip_at(point);
  }

 private:
  Box(const TorusGrid& grid, Count first_device) : grid_(&grid), first_device_(first_device) {}
  [[nodiscard]] TorusGrid::Point point_of(Count device) const {
    return grid_->point_of(device - first_device_);
  }

  const TorusGrid* grid_;
  Count first_device_;
  std::array<std::vector<Count>, TorusGrid::kAxes> stops_;
};

/// The buffer is cut into one part for each axis, and each part goes both ways round.
Seconds rings_along_axes(const CollectiveContext& context, DomainPartition::Members members,
                         const Box& box) {
  const double total = box.bandwidth(0) + box.bandwidth(1) + box.bandwidth(2);
  Seconds path;
  for (std::size_t axis = 0; axis < TorusGrid::kAxes; ++axis) {
    const Count stops = box.stops(axis);
    if (stops < 2) continue;
    const double share =
        context.portion(static_cast<Count>(members.size())) * box.bandwidth(axis) / total / 2;
    Seconds longest;
    for (const Count from : members) {
      for (const Count steps : {Count{1}, stops - 1}) {
        longest = std::max(longest, context.network.send(from, box.neighbour(from, axis, steps),
                                                         share, context.traffic));
      }
    }
    // On an open line the hop that closes the ring is as long as the whole path.
    path += box.closes_ring(axis) ? longest * ceil_div(stops - 1, 2) : longest;
  }
  return path;
}

Seconds exchange_in(const CollectiveContext& context, DomainPartition::Members members,
                    const Box& box) {
  Seconds path;
  for (std::size_t axis = 0; axis < TorusGrid::kAxes; ++axis) {
    Seconds longest;
    for (const Count from : members) {
      for (Count steps = 1; steps < box.stops(axis); ++steps) {
        longest = std::max(
            longest, context.network.send(from, box.neighbour(from, axis, steps),
                                          context.overhead / box.stops(axis), context.traffic));
      }
    }
    path += longest;
  }
  return path;
}

/// Members that form no box fall back on a phase that needs none.
Seconds on_boxes(const CollectiveContext& context,
                 Seconds (*phase)(const CollectiveContext&, DomainPartition::Members, const Box&),
                 Seconds (*fallback)(const CollectiveContext&)) {
  Seconds path;
  for (const DomainPartition::Members members : context.domains.listed()) {
    if (const auto box = Box::of(members, *context.network.grid())) {
      path = std::max(path, phase(context, members, *box));
      continue;
    }
    const Group alone{{members.begin(), members.end()}};
    const DomainPartition domain(alone, context.network);
    path = std::max(path, fallback({context.operation, alone, domain, context.network,
                                    context.traffic, context.overhead}));
  }
  return path;
}

}  // namespace

Seconds axes_within_domains(const CollectiveContext& context) {
  return on_boxes(context, rings_along_axes, rings_within_domains);
}

Seconds exchange_along_axes(const CollectiveContext& context) {
  return on_boxes(context, exchange_in, exchange_within_domains);
}

}  // namespace rehearse
