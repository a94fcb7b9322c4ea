#include <algorithm>
#include <regex>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "tools/interop/topology/cluster_import.hpp"
#include "tools/io/document/csv.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMostNames = 1U << 18U;

/// Slurm's host lists, such as `rack[1-2]n[01-04,07],login`.
class HostList {
 public:
  explicit HostList(Location at) : at_(std::move(at)) {}

  [[nodiscard]] std::set<std::string> names_in(std::string_view list) const {
    std::set<std::string> all;
    std::vector<std::string> names{""};
    for (std::size_t at = 0; at <= list.size(); ++at) {
      if (at == list.size() || list[at] == ',') {
        if (!names.front().empty()) all.insert(names.begin(), names.end());
        check_size(all.size());
        names = {""};
      } else if (list[at] == '[') {
        const std::size_t end = list.find(']', at);
        if (end == std::string_view::npos) refuse(list);
        names = with_each(names, numbers_in(list.substr(at + 1, end - at - 1)));
        at = end;
      } else {
        if (list[at] == ']') refuse(list);
        for (std::string& name : names) name += list[at];
      }
    }
    return all;
  }

  void check_size(std::size_t count) const {
    if (count > kMostNames)
      fail(at_, fmt::format("the file names more than {} nodes", exact_text(kMostNames)),
           "check its ranges");
  }

 private:
  [[noreturn]] void refuse(std::string_view text) const {
    fail(at_, fmt::format("`{}` is no list of hosts", text),
         "write it like `gpu[001-008,010],login1`");
  }

  [[nodiscard]] std::vector<std::string> numbers_in(std::string_view ranges) const {
    static const std::regex kRange(R"((\d{1,9})(?:-(\d{1,9}))?)");
    std::vector<std::string> parts;
    boost::split(parts, ranges, boost::is_any_of(","));
    std::vector<std::string> numbers;
    for (const std::string& part : parts) {
      std::smatch ends;
      if (!std::regex_match(part, ends, kRange)) refuse(part);
      const Count first = std::stoll(ends[1]);
      const Count last = ends[2].matched ? std::stoll(ends[2]) : first;
      if (last < first) refuse(part);
      check_size(numbers.size() + (last - first));
      for (Count number = first; number <= last; ++number)
        numbers.push_back(fmt::format("{:0{}}", number, ends.length(1)));
    }
    return numbers;
  }

  [[nodiscard]] std::vector<std::string> with_each(const std::vector<std::string>& names,
                                                   const std::vector<std::string>& endings) const {
    check_size(names.size() * endings.size());
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& ending : endings) longer.push_back(name + ending);
    }
    return longer;
  }

  Location at_;
};

/// The keys are in lower case.
using Entry = std::pair<Location, std::map<std::string, std::string>>;

std::vector<Entry> entries_in(const Source& source) {
  std::vector<Entry> entries;
  const Lines lines = lines_of(source);
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const Location at{*line, 0, (*line)->text.size()};
    const auto code_of = [&] {
      return boost::trim_copy((*line)->text.substr(0, (*line)->text.find('#')));
    };
    std::string text = code_of();
    while (text.ends_with('\\') && line + 1 != lines.end()) {
      text.pop_back();
      ++line;
      text += (text.ends_with(',') ? "" : " ") + code_of();
    }
    std::vector<std::string> words;
    boost::split(words, text, boost::is_any_of(" \t=\""), boost::token_compress_on);
    std::erase(words, "");
    if (words.empty()) continue;
    auto& keys = entries.emplace_back(at, Entry::second_type{}).second;
    for (std::size_t index = 0; index < words.size(); index += 2)
      keys[boost::to_lower_copy(words[index])] = index + 1 < words.size() ? words[index + 1] : "";
  }
  return entries;
}

/// A login or storage node has another name than the rest.
void note_odd_names(const SwitchTree& tree, ClusterFacts& facts) {
  std::map<std::string, std::set<std::string>> by_stem;
  for (const auto& [name, nodes] : tree.nodes_of) {
    for (const std::string& node : nodes)
      by_stem[node.substr(0, node.find_first_of("0123456789"))].insert(node);
  }
  if (by_stem.size() < 2) return;
  std::vector<std::string> kinds;
  for (const auto& [stem, nodes] : by_stem) {
    if (kinds.size() < 6)
      kinds.push_back(
          fmt::format("{} `{}`", nodes.size(), nodes.size() == 1 ? *nodes.begin() : stem + "*"));
  }
  facts.simplified.push_back(
      fmt::format("all nodes are alike and train, though there are {}; else set `cluster.nodes`",
                  boost::join(kinds, ", ")));
}

}  // namespace

std::optional<ClusterFacts> from_slurm_topology(const std::shared_ptr<const Source>& source) {
  const std::vector<Entry> entries = entries_in(*source);
  const auto is_part = [](const Entry& its) {
    return its.second.contains("switchname") || its.second.contains("blockname");
  };
  if (source->text.starts_with("#!") || std::ranges::none_of(entries, is_part)) return std::nullopt;
  SwitchTree tree;
  std::map<std::string, Location> named_at;
  bool has_blocks = false;
  std::size_t names = 0;
  for (auto [at, keys] : entries) {
    for (const auto& [key, value] : keys) {
      if (!std::set<std::string_view>{"switchname", "blockname", "blocksizes", "nodes", "switches",
                                      "linkspeed", "level"}
               .contains(key))
        fail(at, fmt::format("`{}` is no key of topology.conf", key),
             "a line has `SwitchName` with `Nodes` or `Switches`, or `BlockName` with `Nodes`");
    }
    has_blocks = has_blocks || keys.contains("blockname");
    const std::string name = keys.contains("blockname") ? keys["blockname"] : keys["switchname"];
    if (name.empty()) continue;
    if (!named_at.try_emplace(name, at).second)
      fail(at, fmt::format("`{}` is named twice", name), "join the two lines");
    const HostList hosts(at);
    // `scontrol show topology` lists the nodes under a spine too.
    const bool is_leaf = keys["switches"].empty();
    std::set<std::string> below = hosts.names_in(keys[is_leaf ? "nodes" : "switches"]);
    hosts.check_size((names += below.size()) / 8);
    if (!below.empty()) (is_leaf ? tree.nodes_of : tree.switches_below)[name] = std::move(below);
  }
  for (const auto& [name, below] : tree.switches_below) {
    for (const std::string& its : below) {
      if (!named_at.contains(its))
        fail(named_at[name], fmt::format("the switch `{}` has no line of its own", its),
             "add it, or correct the name");
    }
  }
  if (tree.nodes_of.empty())
    fail(entries.front().first, "no switch or block has any `Nodes`", "give the whole file");
  ClusterFacts facts{"Slurm's topology.conf"};
  if (has_blocks) {
    for (const auto& [name, nodes] : tree.nodes_of) tree.switches_below[" "].insert(name);
    facts.simplified.emplace_back(
        "each block is a leaf; where blocks are NVLink domains, the machine needs an "
        "`nvlink_domain`");
  }
  facts.gaps = {{"cluster.machine", "dgx-h100", "the nodes are dgx-h100"},
                {"cluster.fabric.oversubscription", "1", "uplinks are not oversubscribed"}};
  add_tree(tree, facts);
  note_odd_names(tree, facts);
  return facts;
}

}  // namespace rehearse
