// The layout is that of https://github.com/NVIDIA/nccl-tests. Columns vary by version, so that they
// are found by their headings.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "tools/interop/launch/unread_settings.hpp"
#include "tools/interop/runs/measured_runs.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/document/settings.hpp"

namespace rehearse {
namespace {

using LineWords = std::vector<Node>;

/// Launchers put a tag such as `0:` or `[1,0]<stdout>:` before each line.
LineWords words_of(const std::shared_ptr<const Source>& line) {
  const std::string& text = line->text;
  const std::size_t tag = text.find(':');
  const bool tagged =
      tag != std::string::npos && text.find_first_not_of(" []0123456789,<>stdout") == tag;
  LineWords words;
  for (std::size_t at = tagged ? tag + 1 : 0;
       (at = text.find_first_not_of(" \t#", at)) != std::string::npos;) {
    const std::size_t end = std::min(text.find_first_of(" \t", at), text.size());
    words.push_back({Node::Kind::scalar, text.substr(at, end - at), {line, at, end - at}});
    at = end;
  }
  return words;
}

std::size_t index_of(const LineWords& words, std::string_view word) {
  return std::ranges::find(words, word, &Node::text) - words.begin();
}

bool is_heading(const LineWords& words) {
  return !words.empty() && words.front().text == "size" && index_of(words, "busbw") < words.size();
}

std::string operation_named_in(std::string_view text) {
  static constexpr auto kNames = names_of(Operation{});
  for (const std::string_view name : std::span(kNames).first(kCollectiveCount)) {
    if (normalised(text).find(normalised(name)) != std::string::npos) return std::string(name);
  }
  return {};
}

/// The tests of nccl-tests whose operation is not modelled.
std::string other_test_named_in(const std::string& text) {
  if (!operation_named_in(text).empty()) return {};
  for (const char* name : {"reduce", "gather", "scatter", "hypercube"}) {
    if (text.find(fmt::format("{}_perf", name)) != std::string::npos) return name;
  }
  return {};
}

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library's null value cannot throw.
class NcclReader {
 public:
  explicit NcclReader(const Catalog& catalog) : catalog_(catalog) {}

  void read(const std::shared_ptr<const Source>& line) {
    const LineWords words = words_of(line);
    if (words.empty()) return;
    if (line->text.find("_perf") != std::string::npos) {
      operation_ = operation_named_in(line->text);
      other_test_ = other_test_named_in(line->text);
    }
    read_settings(words);
    if (words.front().text == "nThread") {
      ranks_.clear();
      group_.reset();
    }
    if (words.front().text == "Rank" && index_of(words, "on") + 1 < words.size()) read_rank(words);
    if (is_heading(words)) heading_ = words;
    const bool numeric = words.front().text.find_first_not_of("0123456789") == std::string::npos;
    if (numeric && !heading_.empty() && words.size() > index_of(heading_, "busbw") &&
        words.front().text != "0")
      read_row(words);
  }

  std::vector<Node> documents(std::vector<Diagnostic>& warnings) && {
    warn_of_unmapped(settings_.unmapped, warnings);
    if (bare_row_)
      warnings.push_back({*bare_row_,
                          "this table has no `Rank` lines, so it is taken to have run on all "
                          "devices of the cluster that is given",
                          "see that `cluster.machine` and `cluster.nodes` are those of the test"});
    return std::move(documents_);
  }

 private:
  /// `agg iters: 1` and `graph: 0` of the first line, and `NCCL_ALGO set by environment to Tree`.
  void read_settings(const LineWords& words) {
    const auto report = [&](const std::string& name, std::size_t index) {
      if (index >= words.size() || !reported_.insert(name).second) return;
      std::string value = words[index].text;
      if (value.ends_with('.')) value.pop_back();
      report_unread(settings_, "nccl-tests", {name, value, name + "=" + value, words[index].at});
    };
    if (words.front().text == "nThread") {
      report("agg_iters", index_of(words, "agg") + 2);
      report("graph", index_of(words, "graph:") + 1);
    }
    const std::size_t place = index_of(words, "environment");
    if (place >= 3 && place < words.size() && words[place - 3].text.starts_with("NCCL_"))
      report(words[place - 3].text, place + 2);
  }

  /// Of all tests, only `reduce` has both a reduction and a root.
  void refuse_other_test(const LineWords& row) const {
    if (!operation_.empty()) return;
    const std::size_t root = index_of(heading_, "root");
    const bool reduces = root < heading_.size() && root < row.size() &&
                         !row[root].text.starts_with('-') && heading_[root - 1].text == "redop" &&
                         std::ranges::count(spelled("sum", "prod", "max", "min", "avg", "mulsum"),
                                            row[root - 1].text) > 0;
    std::string name = reduces ? "reduce" : other_test_;
    if (name.empty())
      name = other_test_named_in(std::filesystem::path(row.front().at.source->name).filename());
    if (name.empty()) return;
    fail(row.front().at, fmt::format("this is a test of `{}`, which is not modelled", name),
         "measure all_reduce, all_gather, reduce_scatter, alltoall, broadcast or sendrecv");
  }

  /// Under `NCCL_TESTS_SPLIT`, each group runs a smaller collective of its own, all at once.
  void check_group(const LineWords& words) {
    const std::size_t label = index_of(words, "Group");
    if (label + 1 >= words.size()) return;
    const Node& group = words[label + 1];
    if (!group_) group_ = group.text;
    if (group_ == group.text) return;
    fail(group.at, "this test splits its ranks into groups, which is not modelled",
         "run it without `NCCL_TESTS_SPLIT` and `NCCL_TESTS_SPLIT_MASK`");
  }

  void read_rank(const LineWords& words) {
    check_group(words);
    ranks_[words[index_of(words, "on") + 1].text].insert(words[1].text);
    const auto bus =
        std::ranges::find_if(words, [](const Node& word) { return word.text.ends_with(']'); });
    if (bus == words.end() || bus + 1 == words.end()) return;
    device_ = bus[1];
    device_.text.clear();
    for (auto word = bus + 1; word != words.end(); ++word)
      device_.text += (device_.text.empty() ? "" : " ") + word->text;
    if (const Accelerator* known = catalog_.accelerators.find(device_.text))
      device_.text = known->name;
  }

  /// Older versions do not name themselves, but only an all-reduce has twice the bus factor.
  [[nodiscard]] std::string operation_of(const LineWords& row) const {
    if (!operation_.empty()) return operation_;
    std::string named =
        operation_named_in(std::filesystem::path(row.front().at.source->name).filename().string());
    if (!named.empty() || index_of(row, "sum") == row.size()) return named;
    const double count = read_number(row[1], 0, 1e18);
    const double ranks =
        ranks_.empty() ? 0 : static_cast<double>(ranks_.size() * ranks_.begin()->second.size());
    const double width = row[2].text == "double"                              ? 8
                         : row[2].text == "half" || row[2].text == "bfloat16" ? 2
                                                                              : 4;
    const double size = read_number(row[0], 0, 1e18);
    if (size == count * width) return "all_reduce";
    return size == count * width * ranks ? "reduce_scatter" : "";
  }

  void read_row(const LineWords& row) {
    refuse_other_test(row);
    for (const auto& [node, ranks] : ranks_) {
      if (ranks.size() == ranks_.begin()->second.size()) continue;
      fail(row.front().at,
           "this test has another number of ranks on `" + node + "` than on `" +
               ranks_.begin()->first + "`",
           "run it with as many ranks on every node, and give its whole output");
    }
    const Location at{row.front().at.source};
    Node document{Node::Kind::map, {}, at};
    const auto set = [&](const char* key, const std::string& text) {
      set_key(document, key, at, {Node::Kind::scalar, text, at});
    };
    if (!device_.text.empty())
      set_key(document, "cluster.machine.accelerator", device_.at, device_);
    if (ranks_.empty()) {
      bare_row_ = bare_row_.value_or(row.front().at);
    } else {
      set("cluster.machine.devices", std::to_string(ranks_.begin()->second.size()));
      set("cluster.nodes", std::to_string(ranks_.size()));
    }
    if (const std::string operation = operation_of(row); !operation.empty())
      set("collective.op", operation);
    set_key(document, "collective.bytes", at, row.front());
    // Tests without a reduction may leave that column blank, so that rows are read from the right.
    const std::size_t from_right = heading_.size() - index_of(heading_, "time");
    Node time =
        row[row.size() < heading_.size() && row.size() > from_right ? row.size() - from_right
                                                                    : index_of(heading_, "time")];
    time.text += " us";
    set_key(document, "measured.time", at, time);
    documents_.push_back(std::move(document));
  }

  const Catalog& catalog_;
  std::string operation_;
  std::string other_test_;
  /// Only for what is left unmapped.
  Imported settings_;
  std::set<std::string> reported_;
  std::map<std::string, std::set<std::string>> ranks_;
  std::optional<std::string> group_;
  std::optional<Location> bare_row_;
  Node device_;
  LineWords heading_;
  std::vector<Node> documents_;
};

}  // namespace

bool is_nccl_output(const Lines& lines) {
  return std::ranges::any_of(lines, [](const auto& line) {
    const LineWords words = words_of(line);
    return is_heading(words) && index_of(words, "time") < index_of(words, "busbw");
  });
}

std::vector<Node> nccl_documents(const Lines& lines, const Catalog& catalog,
                                 std::vector<Diagnostic>& warnings) {
  NcclReader reader(catalog);
  for (const auto& line : lines) reader.read(line);
  return std::move(reader).documents(warnings);
}

}  // namespace rehearse
