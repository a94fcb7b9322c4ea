#include "tools/io/what_if/why_not.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/format.h>

#include "tools/io/scenario/short_keys.hpp"
#include "tools/io/what_if/change.hpp"

namespace rehearse {
namespace {

using Changes = std::vector<std::string>;

/// The key of `limits` that keeps the search to the hardware that a word names.
std::string_view limit_for(std::string_view word) {
  static const std::map<std::string_view, std::string_view> kLimits{{"kind", "kinds"},
                                                                    {"accelerator", "accelerators"},
                                                                    {"gpu", "accelerators"},
                                                                    {"machine", "machines"},
                                                                    {"provider", "providers"}};
  const auto found = kLimits.find(word.ends_with('s') ? word.substr(0, word.size() - 1) : word);
  return found == kLimits.end() ? "" : found->second;
}

/// Other hardware takes the place of a given cluster, with no more devices.
Changes on_other_hardware(const Scenario& scenario, std::string_view limit,
                          const std::string& value) {
  Changes changes;
  if (scenario.cluster) {
    changes = {"cluster=null", "strategy=null",
               fmt::format("limits.max_devices={}",
                           scenario.limits.max_devices.value_or(device_count(*scenario.cluster)))};
  }
  if (limit != "providers") {
    for (const std::string_view rival : {"kinds", "accelerators", "machines", "providers"})
      changes.push_back(fmt::format("limits.{}=null", rival));
  }
  changes.push_back(fmt::format("limits.{}={}", limit, value));
  return changes;
}

/// A given cluster keeps its machine, or failing that its accelerator.
Changes with_devices(const Scenario& scenario, const std::string& value) {
  Changes changes;
  if (const Cluster* cluster = scenario.cluster.get()) {
    Count devices = 0;
    std::from_chars(value.data(), value.data() + value.size(), devices);
    const Count each = cluster->pools.front().machine.devices;
    changes = devices > 0 && devices % each == 0 && !cluster->torus && cluster->pools.size() == 1
                  ? Changes{fmt::format("cluster.nodes={}", devices / each), "strategy.data=null"}
                  : on_other_hardware(scenario, "accelerators", accelerator_of(*cluster).name);
  }
  changes.push_back("limits.max_devices=" + value);
  return changes;
}

Changes changes_for(const std::string& option, const Scenario& scenario, const Catalog& catalog) {
  const std::size_t equals = option.find('=');
  if (equals == std::string::npos) {
    if (catalog.accelerators.find(option) != nullptr)
      return on_other_hardware(scenario, "accelerators", option);
    return on_other_hardware(
        scenario, catalog.machines.find(option) != nullptr ? "machines" : "kinds", option);
  }
  const std::string key = option.substr(0, equals);
  const std::string value = option.substr(equals + 1);
  if (key == "devices") return with_devices(scenario, value);
  if (key == "pricing") return {(scenario.cluster ? "cluster." : "limits.") + option};
  if (key == "reducers") {
    if (value == "0") return {"strategy.sync=all_reduce"};
    return {"strategy.sync=reduction_server", "cluster.servers.nodes=" + value};
  }
  const std::string word = key.substr(key.rfind('.') + 1);
  // Without a cluster, a key of one names hardware whose count is still to be chosen.
  const bool names_hardware =
      word == key || key.starts_with("limits.") ||
      (key.starts_with("cluster.") && !scenario.cluster && !value.starts_with('{'));
  if (names_hardware && !limit_for(word).empty())
    return on_other_hardware(scenario, limit_for(word), value);
  if (word == "tpu" && catalog.accelerators.find(value) != nullptr)
    return on_other_hardware(scenario, "accelerators", value);
  return {full_key(key) + "=" + value};
}

/// A batch that was chosen for the model stays as it is.
Scenario changed_by(const Changes& changes, const Scenario& scenario, const Catalog& catalog) {
  std::vector<Setting> settings;
  for (const std::string& change : changes) {
    if (scenario.workload && change.starts_with("workload.finetune"))
      settings.push_back(
          {fmt::format("workload.global_batch={}", scenario.workload->global_batch)});
    settings.push_back({change, "--why-not"});
  }
  return with_settings(scenario, settings, catalog);
}

}  // namespace

Question read_question(const std::string& option, const Scenario& scenario,
                       const Catalog& catalog) {
  Question question{
      option, changed_by(changes_for(option, scenario, catalog), scenario, catalog), {}};
  if (option.starts_with("devices=")) question.devices = question.scenario.limits.max_devices;
  return question;
}

}  // namespace rehearse
