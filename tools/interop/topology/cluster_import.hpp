#pragma once

#include <map>
#include <set>

#include "tools/interop/launch/imported.hpp"
#include "tools/io/text/setting.hpp"

namespace rehearse {

/// Nothing for a file that is not about a cluster. What it says goes over `beside`, which may be
/// null, and the settings go over both.
std::optional<Imported> import_cluster(const std::shared_ptr<const Source>& source,
                                       const Node* beside, const std::vector<Setting>& settings,
                                       const Catalog& catalog);

/// What one file says of a cluster.
struct ClusterFacts {
  std::string format;
  /// As `--set` takes them.
  std::vector<std::string> settings{};
  /// What it does not say.
  struct Gap {
    std::string key;
    /// Empty where the scenario's default stands.
    std::string assumed;
    std::string text;
  };
  std::vector<Gap> gaps{};
  /// Where the cluster is simpler than the file.
  std::vector<std::string> simplified{};
};

/// These three give nothing for a file of another kind.
std::optional<ClusterFacts> from_slurm_topology(const std::shared_ptr<const Source>& source);
std::optional<ClusterFacts> from_nvidia_smi(const std::shared_ptr<const Source>& source);
std::optional<ClusterFacts> from_ibnetdiscover(const std::shared_ptr<const Source>& source);

/// A tree of switches, by name.
struct SwitchTree {
  std::map<std::string, std::set<std::string>> nodes_of;
  std::map<std::string, std::set<std::string>> switches_below;
};

/// Its nodes, leaves, rails and pods.
void add_tree(const SwitchTree& tree, ClusterFacts& facts);

}  // namespace rehearse
