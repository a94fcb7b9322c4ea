#include "tools/io/document/settings.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

namespace rehearse {
namespace {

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
  } else if (map.key == "overheads") {
    rule_out({"checkpoint_interval", "steps_per_checkpoint"},
             {"checkpoint_interval", "steps_per_checkpoint"});
  } else if (map.key == "cluster") {
    rule_out({"tpu", "pools"}, {"tpu", "pools", "machine", "nodes"});
    rule_out({"machine"}, {"tpu", "pools"});
    rule_out({"fabric", "network"}, {"fabric", "network"});
  }
}

Node& child_to_set(Node& parent, std::string_view word, const Location& at) {
  if (parent.is_list()) {
    std::size_t index = SIZE_MAX;
    std::from_chars(word.data(), word.data() + word.size(), index);
    if (index >= parent.children.size()) {
      fail(at, fmt::format("`{}` has no item `{}`", parent.key, word),
           fmt::format("use an index below {}", parent.children.size()));
    }
    return parent.children[index];
  }
  if (parent.is_scalar()) {
    const bool is_name = parent.key == "machine" || parent.key == "accelerator" ||
                         parent.key == "model" || parent.key == "tpu";
    const bool is_method = parent.key == "finetune";
    if (!is_name && !is_method)
      fail(at, fmt::format("`{}` has no keys of its own", parent.key), "set it whole");
    Node base = parent;
    base.key = is_method ? "method" : "base";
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
