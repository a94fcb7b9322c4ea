#include "tools/interop/launch/config_reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/io/document/quantities.hpp"

namespace rehearse {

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

Imported ConfigReader::finish(std::string format, const IsIdle& is_idle) && {
  list_rest(config_, "", is_idle);
  job_.format = std::move(format);
  job_.scenario = {{"version", 1}, {"workload", workload_}, {"strategy", strategy_}};
  return std::move(job_);
}

bool ConfigReader::has_any_part(std::string_view dotted, std::span<const std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return dotted.find(part) != std::string_view::npos; });
}

void ConfigReader::list_rest(const Node& map, const std::string& prefix, const IsIdle& is_idle) {
  for (const Node& child : map.children) {
    const std::string dotted = prefix + child.key;
    if (used_.contains(dotted)) continue;
    if (child.is_map()) {
      list_rest(child, dotted + ".", is_idle);
      continue;
    }
    (is_idle(dotted, child) ? job_.ignored : job_.unmapped)
        .push_back({child.is_scalar() ? dotted + "=" + child.text : dotted, child.key_at});
  }
}

}  // namespace rehearse
