#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/training/result.hpp"

namespace rehearse {

/// Like links, which are drawn as one.
struct DrawnLink {
  std::string rate;
  /// The busiest of them colours it. Empty without a workload, and where none is used.
  std::vector<const StepTrace::LinkLoad*> loads{};
  /// The lines that stand for it.
  Count strands = 1;

  [[nodiscard]] double mean() const;
};

/// A cluster as a tree, in which all but a few like parts are folded into one.
struct ClusterPart {
  /// From the top row to the bottom one, which the last four share.
  enum class Kind : std::uint8_t { wide_area, core, spine, leaf, node, rack, slice, server };

  Kind kind;
  std::string name;
  std::string detail{};
  /// The like parts that it stands for. What is below it is that of one of them.
  Count count = 1;
  /// The name of the site or the pod whose top it is.
  std::string frame{};
  Count first_device = 0;
  Count devices = 0;
  std::optional<DrawnLink> uplink{};
  /// Those between its devices; for a slice, one for each axis.
  std::vector<DrawnLink> inside{};
  std::vector<ClusterPart> children{};
};

/// `trace` may be null.
ClusterPart tree_of(const Cluster& cluster, const StepTrace* trace);

}  // namespace rehearse
