#include "tools/io/document/document.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "tools/io/text/text_file.hpp"

namespace rehearse {
namespace {

std::string_view take_word(std::string_view& dotted) {
  const std::string_view word = dotted.substr(0, dotted.find_first_of(".[]"));
  dotted.remove_prefix(std::min(dotted.find_first_not_of(".[]", word.size()), dotted.size()));
  return word;
}

void remove_rivals(Node& map, std::string_view key) {
  const auto rule_out = [&](std::initializer_list<std::string_view> winners,
                            std::initializer_list<std::string_view> losers) {
    if (std::ranges::find(winners, key) == winners.end()) return;
    std::erase_if(map.children, [&](const Node& child) {
      return child.key != key && std::ranges::find(losers, child.key) != losers.end();
    });
  };
  if (map.key == "workload") {
    rule_out({"tokens", "samples", "steps", "epochs"}, {"tokens", "samples", "steps", "epochs"});
  } else if (map.key == "cluster") {
    rule_out({"tpu", "pools"}, {"tpu", "pools", "machine", "nodes"});
    rule_out({"machine"}, {"tpu", "pools"});
    rule_out({"fabric", "network"}, {"fabric", "network"});
  }
}

Node& child_to_set(Node& parent, std::string_view word, const Location& at) {
  if (parent.is_list()) {
    std::size_t index = SIZE_MAX;
    std::from_chars(word.begin(), word.end(), index);
    if (index >= parent.children.size()) {
      fail(at, fmt::format("`{}` has no item `{}`", parent.key, word),
           fmt::format("use an index below {}", parent.children.size()));
    }
    return parent.children[index];
  }
  if (parent.is_scalar()) {
    const bool is_name = parent.key == "machine" || parent.key == "accelerator" ||
                         parent.key == "model" || parent.key == "tpu";
    if (!is_name) fail(at, fmt::format("`{}` has no keys of its own", parent.key), "set it whole");
    Node base = parent;
    base.key = "base";
    parent.children = {std::move(base)};
  }
  parent.kind = Node::Kind::map;
  if (!parent.at.source) parent.at = at;
  remove_rivals(parent, word);
  const auto found = std::ranges::find(parent.children, word, &Node::key);
  if (found != parent.children.end()) return *found;
  parent.children.push_back(Node{Node::Kind::null, {}, at, {}, std::string(word), at});
  return parent.children.back();
}

/// Moves a value that was parsed alone to its place in the whole setting.
void relocate(Node& node, const std::shared_ptr<const Source>& source, std::size_t shift) {
  for (Location* at : {&node.at, &node.key_at}) *at = {source, at->offset + shift, at->length};
  for (Node& child : node.children) relocate(child, source, shift);
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return is_map() && found != children.end() ? &*found : nullptr;
}

Location Node::locate(std::string_view dotted_key) const {
  const Node* child = find(take_word(dotted_key));
  if (child == nullptr) return key_at.source ? key_at : at;
  if (!dotted_key.empty()) return child->locate(dotted_key);
  return child->is_scalar() ? child->at : child->key_at;
}

Node read_document(const std::filesystem::path& path, const Location& named_at) {
  const auto source = read_source(path, named_at);
  Node document = parse_document(source);
  if (document.kind == Node::Kind::null)
    fail({source}, "this file is empty", "check that it was saved or downloaded whole");
  return document;
}

void apply_setting(Node& root, const std::string& setting, const std::string& origin) {
  const auto source = std::make_shared<const Source>(Source{origin, setting});
  const std::size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string::npos) {
    fail({source, 0, setting.size()}, fmt::format("`{}` is not KEY=VALUE", setting),
         "write it like `cluster.nodes=4`");
  }
  Node value =
      parse_document(std::make_shared<const Source>(Source{origin, setting.substr(equals + 1)}));
  relocate(value, source, equals + 1);
  set_key(root, std::string_view(setting).substr(0, equals), {source, 0, equals}, std::move(value));
}

void set_key(Node& root, std::string_view dotted_key, const Location& key_at, Node value) {
  Node* target = &root;
  Location word_at = key_at;
  const bool as_written =
      key_at.source->text.compare(key_at.offset, dotted_key.size(), dotted_key) == 0;
  for (std::string_view rest = dotted_key; !rest.empty();) {
    const std::size_t offset = key_at.offset + dotted_key.size() - rest.size();
    const std::string_view word = take_word(rest);
    if (as_written) word_at = {key_at.source, offset, word.size()};
    target = &child_to_set(*target, word, word_at);
  }
  value.key = target->key;
  value.key_at = word_at;
  for (Node& item : value.children) item.key = value.is_list() ? value.key : item.key;
  *target = std::move(value);
}

}  // namespace rehearse
