#include <algorithm>

#include <fmt/format.h>

#include "tools/interop/topology/cluster_import.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

using Names = std::set<std::string>;

/// Joins the sets that overlap, and returns the size of each.
std::vector<Count> sizes_of_unions(const std::vector<Names>& sets) {
  std::map<std::string, std::size_t> owner;
  std::vector<Names> unions;
  for (Names joined : sets) {
    for (const std::string& name : Names(joined)) {
      if (const auto found = owner.find(name); found != owner.end())
        joined.merge(std::exchange(unions[found->second], {}));
    }
    for (const std::string& name : joined) owner[name] = unions.size();
    unions.push_back(std::move(joined));
  }
  std::vector<Count> sizes;
  for (const Names& its : unions) {
    if (!its.empty()) sizes.push_back(std::ssize(its));
  }
  return sizes;
}

}  // namespace

void add_tree(const SwitchTree& tree, ClusterFacts& facts) {
  std::vector<Names> leaves;
  std::map<std::string, Count> leaves_of_node;
  for (const auto& [name, nodes] : tree.nodes_of) {
    leaves.push_back(nodes);
    for (const std::string& node : nodes) ++leaves_of_node[node];
  }
  const Count nodes = std::ssize(leaves_of_node);
  const auto on_rails =
      std::ranges::count_if(leaves_of_node, [](const auto& its) { return its.second > 1; });
  const std::vector<Count> groups = sizes_of_unions(leaves);
  const auto [least, most] = std::ranges::minmax(groups);
  facts.settings.insert(
      facts.settings.end(),
      {fmt::format("cluster.nodes={}", nodes),
       fmt::format("cluster.fabric.kind={}", 2 * on_rails > nodes ? "rail" : "fat_tree"),
       fmt::format("cluster.fabric.nodes_per_leaf={}", most)});
  if (least < most)
    facts.simplified.push_back(
        fmt::format("leaves are filled with {} in turn, where the file's have {} to {}",
                    plural(most, "node"), least, most));

  // The nodes under each spine, and under each switch of any tier.
  std::vector<Names> pods = leaves;
  std::vector<Names> joined = leaves;
  for (const auto& [name, below] : tree.switches_below) {
    Names& pod = pods.emplace_back();
    Names& all = joined.emplace_back(below);
    all.insert(name);
    for (const std::string& its : below) {
      if (const auto leaf = tree.nodes_of.find(its); leaf != tree.nodes_of.end())
        pod.insert(leaf->second.begin(), leaf->second.end());
    }
    all.insert(pod.begin(), pod.end());
  }
  const std::vector<Count> pod_sizes = sizes_of_unions(pods);
  if (const std::size_t pieces = sizes_of_unions(joined).size(); pieces > 1) {
    facts.simplified.push_back(fmt::format(
        "one more tier joins all nodes, though the file has {} parts that no switch joins",
        pieces));
  } else if (pod_sizes.size() > 1) {
    facts.settings.push_back(fmt::format("cluster.fabric.leaves_per_pod={}",
                                         ceil_div(std::ranges::max(pod_sizes), most)));
  }
  facts.gaps.push_back(
      {"cluster.fabric.routing", "", "the routing that is usual on the NICs' transport"});
  facts.gaps.push_back({"cluster.fabric.placement", "", "a job's nodes are packed by leaf"});
}

}  // namespace rehearse
