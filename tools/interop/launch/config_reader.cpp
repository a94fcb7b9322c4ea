#include "tools/interop/launch/config_reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/interop/launch/unread_settings.hpp"
#include "tools/io/document/quantities.hpp"

namespace rehearse {
namespace {

std::string shown_setting(const std::string& dotted, const Node& value) {
  return value.is_scalar() ? dotted + "=" + value.text : dotted;
}

}  // namespace

const Node* ConfigReader::at(std::string_view dotted) const {
  const Node* node = &config_;
  while (node != nullptr && !dotted.empty()) {
    const std::string_view key = dotted.substr(0, dotted.find('.'));
    node = node->find(key);
    dotted.remove_prefix(std::min(key.size() + 1, dotted.size()));
  }
  const bool is_empty = node == nullptr || node->kind == Node::Kind::null ||
                        (node->is_scalar() && node->text.empty());
  return is_empty ? nullptr : node;
}

const Node* ConfigReader::find(const std::string& dotted) {
  const Node* node = at(dotted);
  mark_read(dotted);
  if (node == nullptr || node->text != "auto") return node;
  job_.assumed.push_back(
      fmt::format("`{}` is `auto`, and is left open; give it with `--set`", dotted));
  return nullptr;
}

std::optional<Count> ConfigReader::count(const std::string& dotted) {
  const Node* node = find(dotted);
  return node != nullptr ? std::optional(read_count(*node, 1, 1'000'000'000)) : std::nullopt;
}

bool ConfigReader::is_on(const std::string& dotted) {
  const Node* node = find(dotted);
  return node != nullptr && read_flag(*node);
}

void ConfigReader::leave_out(const std::string& dotted, std::string kind) {
  mark_read(dotted);
  if (const Node* given = at(dotted))
    job_.unmapped.push_back({shown_setting(dotted, *given), given->key_at, std::move(kind)});
}

void ConfigReader::ignore(const std::string& dotted) {
  mark_read(dotted);
  if (const Node* given = at(dotted)) job_.ignored.push_back({dotted, given->key_at});
}

Imported ConfigReader::finish(std::string format) && {
  job_.format = std::move(format);
  list_rest(config_, "");
  job_.scenario = {{"version", 1}, {"workload", workload_}, {"strategy", strategy_}};
  return std::move(job_);
}

void ConfigReader::list_rest(const Node& map, const std::string& prefix) {
  for (const Node& child : map.children) {
    const std::string dotted = prefix + child.key;
    if (used_.contains(dotted)) continue;
    const Node* enabled = child.find("enabled");
    if (enabled != nullptr && normalised(enabled->text) == "false") {
      ignore(dotted);
    } else if (child.is_map()) {
      list_rest(child, dotted + ".");
    } else {
      const std::string value = child.children.empty() ? child.text : "a list";
      report_unread(job_, job_.format, {dotted, value, shown_setting(dotted, child), child.key_at});
    }
  }
}

}  // namespace rehearse
