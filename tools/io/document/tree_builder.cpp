#include "tools/io/document/tree_builder.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>

#include <fmt/format.h>

#include "tools/io/text/spelling.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMaxDepth = 64;
constexpr std::size_t kMaxNodes = 250'000;

void name_items(Node& node) {
  if (!node.is_list()) return;
  for (Node& item : node.children) {
    item.key = node.key;
    item.key_at = item.at;
    name_items(item);
  }
}

/// Inside braces, YAML cuts `20,000` into a value and a key that has none.
void join_thousands(Node& map) {
  std::vector<Node> joined;
  for (Node& child : map.children) {
    const Node* last = joined.empty() ? nullptr : &joined.back();
    const bool continues = last != nullptr && last->is_scalar() && child.kind == Node::Kind::null &&
                           !last->text.empty() && is_digit(last->text.back()) &&
                           child.key_at.offset == last->at.offset + last->at.length + 1 &&
                           std::ranges::find_if_not(child.key, is_digit) - child.key.begin() == 3;
    if (continues) {
      joined.back().text += "," + child.key;
      joined.back().at.length += 1 + child.key.size();
    } else {
      joined.push_back(std::move(child));
    }
  }
  map.children = std::move(joined);
}

/// Keys of the map itself win over those that `<<` brings in, and earlier merges over later.
void settle_keys(Node& map, std::vector<Diagnostic>& repeated) {
  if (std::ranges::count(map.children, Node::Kind::null, &Node::kind) > 0) join_thousands(map);
  std::unordered_set<std::string_view> seen(map.children.size());
  std::vector<Node> merged;
  for (const Node& child : map.children) {
    if (child.key != "<<" && !seen.insert(child.key).second)
      repeated.push_back({child.key_at, fmt::format("the key `{}` is given twice", child.key),
                          "remove one of the two"});
  }
  for (const Node& child : map.children) {
    if (child.key != "<<") continue;
    for (const Node& source : child.is_list() ? std::span(child.children) : std::span(&child, 1)) {
      if (!source.is_map()) fail(child.key_at, "`<<` merges maps only", "point it at a map");
      for (const Node& its : source.children) {
        if (seen.insert(its.key).second) merged.push_back(its);
      }
    }
  }
  std::erase_if(map.children, [](const Node& child) { return child.key == "<<"; });
  std::ranges::move(merged, std::back_inserter(map.children));
}

}  // namespace

void TreeBuilder::count(const Location& at, std::size_t depth, std::size_t bytes) {
  if (depth > kMaxDepth) {
    fail(at, fmt::format("the document is nested more than {} levels deep", kMaxDepth),
         "check the brackets and the indentation");
  }
  nodes_ += 1 + bytes / 128;
  if (nodes_ > kMaxNodes) {
    fail(at, "the document has more than 250,000 values, with its aliases expanded",
         "use `count` for what repeats, and fewer aliases of aliases");
  }
}

void TreeBuilder::count_copy(const Node& node, const Location& at) {
  std::vector<std::pair<const Node*, std::size_t>> open{{&node, levels_.size()}};
  while (!open.empty()) {
    const auto [next, depth] = open.back();
    open.pop_back();
    count(at, depth, next->text.size() + next->key.size());
    for (const Node& child : next->children) open.emplace_back(&child, depth + 1);
  }
}

void TreeBuilder::add(Node node) {
  count(node.at, levels_.size(), 0);
  if (levels_.empty()) {
    root_ = std::move(node);
    return;
  }
  Level& level = levels_.back();
  if (level.node.is_map() && !level.key) {
    if (!node.is_scalar()) fail(node.at, "a key must be a plain word", "write it as `key: value`");
    level.key = std::move(node);
    return;
  }
  if (level.key) {
    node.key = std::move(level.key->text);
    node.key_at = level.key->at;
    // An empty value has no place of its own.
    if (node.kind == Node::Kind::null) node.at = node.key_at;
    level.key.reset();
    name_items(node);
  }
  level.node.children.push_back(std::move(node));
}

void TreeBuilder::open(Node::Kind kind, Location at) {
  count(at, levels_.size() + 1, 0);
  levels_.push_back({Node{kind, {}, std::move(at)}, {}});
}

Node TreeBuilder::root() && {
  if (repeated_keys_.empty()) return std::move(root_);
  std::ranges::stable_sort(repeated_keys_, {},
                           [](const Diagnostic& error) { return error.at.offset; });
  throw InputError(std::move(repeated_keys_));
}

Node TreeBuilder::close() {
  Node node = std::move(levels_.back().node);
  levels_.pop_back();
  if (node.is_map()) settle_keys(node, repeated_keys_);
  return node;
}

}  // namespace rehearse
