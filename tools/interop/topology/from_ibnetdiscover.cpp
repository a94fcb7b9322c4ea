#include <algorithm>
#include <regex>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/interop/topology/cluster_import.hpp"
#include "tools/io/document/csv.hpp"
#include "tools/io/text/colour_codes.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// One port of a switch.
struct Port {
  std::string own;
  /// A switch's GUID, or the name of a host.
  std::string peer;
  bool is_host;
  BytesPerSecond rate;
};

BytesPerSecond rate_of(const std::shared_ptr<const Source>& line) {
  // Of one lane, in Gbit/s, after its encoding.
  static const std::map<std::string, double> kLanes{{"SDR", 2},    {"DDR", 4},     {"QDR", 8},
                                                    {"FDR10", 10}, {"FDR", 13.64}, {"EDR", 25},
                                                    {"HDR", 50},   {"NDR", 100},   {"XDR", 200}};
  static const std::regex kRate(R"(\s(\d{1,2})x([A-Z]DR(?:10)?)\b)", std::regex::icase);
  const std::string ending = without_colour_codes(line->text.substr(line->text.rfind('"')));
  std::smatch found;
  if (!std::regex_search(ending, found, kRate) ||
      !kLanes.contains(boost::to_upper_copy(found.str(2))))
    fail({line, 0, line->text.size()}, "this link has no rate such as `4xNDR`",
         "give the whole output of `ibnetdiscover`");
  return std::stoi(found[1]) * kLanes.at(boost::to_upper_copy(found.str(2))) * kGigabitPerSecond;
}

std::vector<Port> ports_in(const Source& source) {
  std::vector<Port> ports;
  std::string own;
  for (const auto& line : lines_of(source)) {
    const std::string text = boost::trim_left_copy(without_colour_codes(line->text));
    // The GUID and the description are the first two quotations.
    std::vector<std::string> parts;
    boost::split(parts, text, boost::is_any_of("\""));
    if (parts.size() < 3) continue;
    if (!text.starts_with('[')) {
      if (!text.starts_with('#')) own = boost::istarts_with(text, "Switch") ? parts[1] : "";
      continue;
    }
    if (own.empty()) continue;
    const std::string description = parts.size() > 3 ? parts[3] : "";
    const bool is_host = parts[1].starts_with('H');
    // A switch's own adapter for SHARP.
    if (is_host && description.find("Aggregation Node") != std::string::npos) continue;
    // An adapter that its host has not named has its maker's description.
    const bool is_named =
        !description.empty() && description.find("Mellanox Technologies") == std::string::npos;
    ports.push_back({own,
                     is_host && is_named ? description.substr(0, description.find(' ')) : parts[1],
                     is_host, rate_of(line)});
  }
  return ports;
}

/// The adapters of each host, and the count and rate that carry most in all: those of the nodes
/// that train.
struct Hosts {
  explicit Hosts(const std::vector<Port>& ports) {
    for (const Port& its : ports) {
      if (!its.is_host) continue;
      auto& [count, rate] = nics[its.peer];
      if (its.rate > rate) count = 0;
      rate = std::max(rate, its.rate);
      count += its.rate == rate ? 1 : 0;
    }
    std::map<std::pair<Count, BytesPerSecond>, BytesPerSecond> totals;
    for (const auto& [name, its] : nics) totals[its] += its.second * its.first;
    if (!totals.empty())
      usual =
          std::ranges::max_element(totals, {}, [](const auto& its) { return its.second; })->first;
  }

  std::map<std::string, std::pair<Count, BytesPerSecond>> nics;
  std::pair<Count, BytesPerSecond> usual;
};

/// Leaves are the first tier, and each switch is one above the lowest that it reaches.
std::map<std::string, int> tiers_of(const SwitchTree& tree, const std::vector<Port>& ports) {
  std::map<std::string, int> tiers;
  for (const auto& [leaf, nodes] : tree.nodes_of) tiers[leaf] = 1;
  for (int tier = 1; tier < 3; ++tier) {
    for (const Port& its : ports) {
      if (const auto own = tiers.find(its.own);
          !its.is_host && own != tiers.end() && own->second == tier)
        tiers.try_emplace(its.peer, tier + 1);
    }
  }
  return tiers;
}

}  // namespace

std::optional<ClusterFacts> from_ibnetdiscover(const std::shared_ptr<const Source>& source) {
  if (!boost::icontains(source->text, "switchguid=") && !boost::icontains(source->text, "caguid="))
    return std::nullopt;
  const std::vector<Port> ports = ports_in(*source);
  const Hosts hosts(ports);
  if (hosts.nics.empty())
    fail({source}, "no switch in this file has a host on it",
         "give the whole output of `ibnetdiscover`");
  SwitchTree tree;
  // What goes down and up from each tier.
  std::array<BytesPerSecond, 3> down{};
  std::array<BytesPerSecond, 3> up{};
  for (const Port& its : ports) {
    if (!its.is_host || hosts.nics.at(its.peer) != hosts.usual || its.rate != hosts.usual.second)
      continue;
    tree.nodes_of[its.own].insert(its.peer);
    down[1] += its.rate;
  }
  std::map<std::string, int> tiers = tiers_of(tree, ports);
  for (const Port& its : ports) {
    const int own = tiers[its.own];
    if (its.is_host || own == 0 || tiers[its.peer] != own + 1) continue;
    tree.switches_below[its.peer].insert(its.own);
    up[own] += its.rate;
  }
  ClusterFacts facts{"ibnetdiscover"};
  facts.gaps = {{"cluster.machine", "dgx-h100", "the nodes have the GPUs of a dgx-h100"}};
  facts.settings = {fmt::format(
      "cluster.machine.nics={{count: {}, bandwidth: {:g} Gbit/s, transport: infiniband}}",
      hosts.usual.first, hosts.usual.second / kGigabitPerSecond)};
  add_tree(tree, facts);
  const auto add_ratio = [&](const char* key, BytesPerSecond below, BytesPerSecond above) {
    if (above > BytesPerSecond{})
      facts.settings.push_back(
          fmt::format("cluster.fabric.{}={:.3g}", key, std::max(1.0, below / above)));
  };
  const bool has_pods = facts.settings.back().starts_with("cluster.fabric.leaves_per_pod");
  add_ratio("oversubscription", down[1], up[1]);
  if (has_pods) add_ratio("core_oversubscription", std::min(down[1], up[1]), up[2]);
  std::vector<std::string> others;
  for (const auto& [name, its] : hosts.nics) {
    if (its != hosts.usual) others.push_back(name);
  }
  // Those with a name come first.
  std::stable_partition(others.begin(), others.end(),
                        [](const std::string& its) { return !its.starts_with("H-"); });
  const Count count = std::ssize(others);
  others.resize(std::min<std::size_t>(others.size(), 4));
  if (count > 0)
    facts.simplified.push_back(
        fmt::format("{} hosts or unnamed adapters are left out, such as `{}`, which lack the usual "
                    "{} of {:g} Gbit/s",
                    count, boost::join(others, "`, `"), hosts.usual.first,
                    hosts.usual.second / kGigabitPerSecond));
  return facts;
}

}  // namespace rehearse
