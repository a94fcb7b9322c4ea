#include "tools/report/drawing/cards.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using Kind = ClusterPart::Kind;

constexpr Count kMostInRow = 8;
constexpr Count kMostTrays = 18;
constexpr double kTrayPitch = 9;
constexpr double kBelowName = 50;

}  // namespace

Cards::Cards(const Cluster& cluster, const Result* result, Canvas& canvas)
    : cluster_(cluster), canvas_(canvas) {
  if (result != nullptr) placement_.emplace(result->job);
}

Box Cards::size_of(const ClusterPart& part) const {
  if (part.kind == Kind::slice) return {0, 0, 380, 390};
  if (part.kind == Kind::server) return {0, 0, 132, kBelowName};
  return {0, 0, 176,
          part.kind == Kind::rack ? kBelowName + kMostTrays * kTrayPitch + 30
          : part.inside.empty()   ? kBelowName + 28
                                  : kBelowName + 62};
}

void Cards::paint(const ClusterPart& part, Box box) {
  canvas_.box(box, Canvas::Fill::node, part.count);
  canvas_.text(box.middle(), box.y + 20, part.name, Canvas::Text::name, box.width);
  std::string detail = part.detail;
  if (part.kind == Kind::slice)
    detail += fmt::format(", {}", fmt::join(cluster_.torus->shape, "x"));
  if (part.kind == Kind::rack)
    detail += " in " +
              plural(part.devices /
                         cluster_.pools[slot_of(cluster_, part.first_device).pool].machine.devices,
                     "node");
  canvas_.text(box.middle(), box.y + 37, detail, Canvas::Text::quiet, box.width);
  if (part.kind == Kind::node) paint_node(part, box);
  if (part.kind == Kind::rack) paint_rack(part, box);
  if (part.kind == Kind::slice) paint_slice(part, box);
}

void Cards::paint_device(Count device, Box box) {
  canvas_.box(
      box, compute_factor(cluster_, device) < 1 ? Canvas::Fill::slow_device : Canvas::Fill::device,
      1, placement_ ? fmt::format(R"( data-stage="{}")", placement_->stage_of(device)) : "");
}

void Cards::paint_node(const ClusterPart& part, Box box) {
  constexpr double kPitch = 20;
  const Count drawn = std::min(part.devices, kMostInRow);
  const double left = box.middle() - (drawn - 1) * kPitch / 2;
  const double y = box.y + kBelowName;
  if (!part.inside.empty()) {
    std::string path =
        fmt::format("M{:.1f} {:.1f}h{:.1f}", left - 1.5, y + 32, (drawn - 1) * kPitch + 3);
    for (Count index = 0; index < drawn; ++index)
      path += fmt::format("M{:.1f} {:.1f}v16", left + index * kPitch, y + 16);
    canvas_.label(box.middle(), y + 52, canvas_.link(path, part.inside.front(), 3, true), false);
  }
  for (Count index = 0; index < drawn; ++index)
    paint_device(part.first_device + index, {left + index * kPitch - 7.5, y, 15, 18});
}

/// Each node is a tray on the rack's switches.
void Cards::paint_rack(const ClusterPart& part, Box box) {
  const Count width = cluster_.pools[slot_of(cluster_, part.first_device).pool].machine.devices;
  const Count trays = std::min(part.devices / width, kMostTrays);
  const Count drawn = std::min(width, kMostInRow);
  const double pitch = 112.0 / drawn;
  const double left = box.x + 22;
  const double top = box.y + kBelowName + (kMostTrays - trays) * kTrayPitch / 2;
  std::string path =
      fmt::format("M{:.1f} {:.1f}v{:.1f}", left + 128, top + 2, (trays - 1) * kTrayPitch + 2);
  for (Count tray = 0; tray < trays; ++tray)
    path += fmt::format("M{:.1f} {:.1f}h124", left + 4, top + tray * kTrayPitch + 3);
  canvas_.label(box.middle(), box.y + box.height - 11,
                canvas_.link(path, part.inside.front(), 2, true), false);
  for (Count tray = 0; tray < trays; ++tray) {
    for (Count index = 0; index < drawn; ++index)
      paint_device(part.first_device + tray * width + index,
                   {left + index * pitch, top + tray * kTrayPitch, pitch - 5, 6});
  }
}

/// A lattice of up to 8 x 8 chips, or 4 x 4 x 4. Stubs at its edges are the links that wrap around.
void Cards::paint_slice(const ClusterPart& part, Box box) {
  const Torus& torus = *cluster_.torus;
  std::array<Count, 3> shape{1, 1, 1};
  std::ranges::copy(torus.shape, shape.begin());
  const Count most = shape[2] > 1 ? 4 : kMostInRow;
  const std::array<Count, 3> drawn{std::min(shape[0], most), std::min(shape[1], most),
                                   std::min(shape[2], most)};
  const double pitch = shape[2] > 1 ? 66 : 34;
  const std::array<std::array<double, 2>, 3> step{{{pitch, 0}, {0, pitch}, {18, -13}}};
  const double left = box.middle() - ((drawn[0] - 1) * pitch + (drawn[2] - 1) * step[2][0]) / 2;
  const double top = box.y + 196 - ((drawn[1] - 1) * pitch + (drawn[2] - 1) * step[2][1]) / 2;
  std::array<std::string, 3> paths;
  std::vector<std::pair<Count, Box>> chips;
  for (Count index = 0; index < drawn[0] * drawn[1] * drawn[2]; ++index) {
    const std::array<Count, 3> at{index % drawn[0], index / drawn[0] % drawn[1],
                                  index / drawn[0] / drawn[1]};
    const double x = left + at[0] * pitch + at[2] * step[2][0];
    const double y = top + at[1] * pitch + at[2] * step[2][1];
    chips.emplace_back(part.first_device + at[0] + shape[0] * (at[1] + shape[1] * at[2]),
                       Box{x - 5, y - 5, 10, 10});
    for (std::size_t axis = 0; axis < torus.shape.size(); ++axis) {
      const double stub = torus.wraps[axis] ? (axis == 2 ? 0.6 : 15 / pitch) : 0;
      const double back = at[axis] == 0 ? stub : 0;
      const double length = back + (at[axis] + 1 < drawn[axis] ? 1 : stub);
      paths[axis] +=
          fmt::format("M{:.1f} {:.1f}l{:.1f} {:.1f}", x - back * step[axis][0],
                      y - back * step[axis][1], length * step[axis][0], length * step[axis][1]);
    }
  }
  for (std::size_t axis = 0; axis < torus.shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    DrawnLink link = part.inside[axis];
    link.rate += torus.wraps[axis] ? " ring" : " line";
    canvas_.label(box.x + box.width * (axis + 1.0) / (torus.shape.size() + 1.0),
                  box.y + box.height - 12, canvas_.link(paths[axis], link, 1.5, true), false);
  }
  for (const auto& [device, place] : chips) paint_device(device, place);
  if (drawn != shape)
    canvas_.text(box.middle(), box.y + box.height - 30,
                 fmt::format("{} of its chips are drawn", chips.size()), Canvas::Text::quiet,
                 box.width);
}

}  // namespace rehearse
