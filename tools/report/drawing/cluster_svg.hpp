#pragma once

#include "tools/report/drawing/cluster_tree.hpp"

namespace rehearse {

struct ClusterSvg {
  std::string text;
  /// By the numbers that its elements have under `data-link` and `data-load`.
  std::vector<DrawnLink> links;
};

/// `result` is null for a cluster without a workload, and else has its trace.
ClusterSvg cluster_svg(const Cluster& cluster, const Result* result);

}  // namespace rehearse
