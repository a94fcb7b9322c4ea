#pragma once

#include <optional>
#include <vector>

#include "tools/io/document/document.hpp"

namespace rehearse {

/// Builds nodes from the events of a parser, within limits on depth and size.
class TreeBuilder {
 public:
  /// A map takes keys and values in turn.
  void add(Node node);
  void open(Node::Kind kind, Location at);
  /// Returns the finished list or map, for the caller to `add`.
  Node close();
  /// Counts a copy of the node against the limit on size, as for an alias.
  void count_copy(const Node& node, const Location& at);

  /// Throws for all the keys that were given twice.
  [[nodiscard]] Node root() &&;

 private:
  struct Level {
    Node node;
    std::optional<Node> key;
  };

  void count(const Location& at, std::size_t depth, std::size_t bytes);

  std::vector<Level> levels_;
  Node root_;
  std::vector<Diagnostic> repeated_keys_;
  std::size_t nodes_ = 0;
};

}  // namespace rehearse
