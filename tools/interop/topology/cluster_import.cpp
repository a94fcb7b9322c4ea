#include "tools/interop/topology/cluster_import.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/document/settings.hpp"
#include "tools/io/scenario/cluster_keys.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {
namespace {

/// The name of a machine stands for all its keys.
bool gives(const Node& document, std::string_view dotted) {
  for (const Node* node = &document; node != nullptr; node = node->find(take_word(dotted))) {
    if (dotted.empty() || node->is_scalar() ||
        (node->key == "machine" && node->find("base") != nullptr))
      return true;
  }
  return false;
}

}  // namespace

std::optional<Imported> import_cluster(const std::shared_ptr<const Source>& source,
                                       const Node* beside, const std::vector<Setting>& settings,
                                       const Catalog& catalog) {
  std::optional<ClusterFacts> facts;
  for (const auto read : {from_slurm_topology, from_ibnetdiscover, from_nvidia_smi}) {
    if (!facts) facts = read(source);
  }
  if (!facts) return std::nullopt;
  Node document = beside != nullptr ? *beside : Node{};
  for (const char* key : {"pools", "tpu", "network"}) {
    if (const Node* cluster = document.find("cluster");
        cluster != nullptr && cluster->find(key) != nullptr)
      fail(
          cluster->locate(key),
          fmt::format(
              "a topology is added only to like machines on a `fabric`, and this scenario has `{}`",
              key),
          "import the file by itself, and copy the keys that you need");
  }
  const auto names_machine = [](const Setting& its) {
    return its.text.starts_with("cluster.machine=");
  };
  for (const Setting& its : settings) apply_setting(document, its.text, its.origin);
  Imported job;
  job.format = facts->format;
  job.assumed = facts->simplified;
  const Node given = document;
  for (const ClusterFacts::Gap& gap : facts->gaps) {
    if (gives(given, gap.key)) continue;
    if (!gap.assumed.empty()) apply_setting(document, gap.key + "=" + gap.assumed, source->name);
    job.assumed.push_back(fmt::format("{} (the file does not say; set `{}`)", gap.text, gap.key));
  }
  for (const std::string& its : facts->settings) {
    const Json before = json_of(document);
    apply_setting(document, its, source->name);
    const std::string key = its.substr(0, its.find('='));
    if (beside != nullptr && gives(*beside, key) && json_of(document) != before)
      job.assumed.push_back(fmt::format("`{}` from this file, in place of the scenario's", its));
  }
  // The file tells how this machine is built.
  for (const Setting& its : settings) {
    if (!names_machine(its)) apply_setting(document, its.text, its.origin);
  }
  const Cluster cluster = document.find("workload") != nullptr
                              ? *read_scenario(document, catalog).cluster
                              : read_cluster(*document.find("cluster"), catalog);
  // A machine that an earlier import assumed must not pass for what this file shows.
  for (const ClusterFacts::Gap& gap : facts->gaps) {
    const std::string& named = accelerator_of(cluster).name;
    if (gap.key == "cluster.machine.accelerator" && named != gap.assumed)
      job.assumed.push_back(
          fmt::format("the GPUs are {} as given, where this file suggests {}", named, gap.assumed));
  }
  job.scenario = json_of(document);
  return job;
}

}  // namespace rehearse
