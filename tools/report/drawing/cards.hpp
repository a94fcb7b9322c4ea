#pragma once

#include "models/training/job/placement.hpp"
#include "tools/report/drawing/canvas.hpp"

namespace rehearse {

/// The bottom row of a drawing: nodes, racks, slices and servers, with their devices.
class Cards {
 public:
  Cards(const Cluster& cluster, const Result* result, Canvas& canvas);

  [[nodiscard]] Box size_of(const ClusterPart& part) const;
  void paint(const ClusterPart& part, Box box);

 private:
  void paint_node(const ClusterPart& part, Box box);
  void paint_rack(const ClusterPart& part, Box box);
  void paint_slice(const ClusterPart& part, Box box);
  void paint_device(Count device, Box box);

  const Cluster& cluster_;
  std::optional<Placement> placement_;
  Canvas& canvas_;
};

}  // namespace rehearse
