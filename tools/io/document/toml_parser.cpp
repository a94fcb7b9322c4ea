#include <fmt/format.h>
#include <toml++/toml.h>

#include "tools/io/document/document.hpp"

namespace rehearse {
namespace {

class TomlTree {
 public:
  explicit TomlTree(std::shared_ptr<const Source> source) : source_(std::move(source)) {
    for (std::size_t at = 0; (at = source_->text.find('\n', at)) != std::string::npos;)
      line_starts_.push_back(++at);
  }

  [[nodiscard]] Location place_of(const toml::source_region& region) const {
    const auto [line, column] = region.begin;
    if (line == 0 || line > line_starts_.size()) return {source_};
    const std::size_t offset = line_starts_[line - 1] + column - 1;
    return {source_, std::min(offset, source_->text.size()),
            region.end.line == line && region.end.column > column ? region.end.column - column : 1};
  }

  [[nodiscard]] Node node_of(const toml::node& value, const std::string& key,
                             const Location& key_at) const {
    Node node{Node::Kind::scalar, {}, place_of(value.source()), {}, key, key_at};
    if (const toml::table* table = value.as_table()) {
      node.kind = Node::Kind::map;
      for (const auto& [name, child] : *table)
        node.children.push_back(node_of(child, std::string(name.str()), place_of(name.source())));
    } else if (const toml::array* list = value.as_array()) {
      node.kind = Node::Kind::list;
      for (const toml::node& item : *list) node.children.push_back(node_of(item, key, key_at));
    } else {
      node.text = value.is_integer()          ? fmt::to_string(value.as_integer()->get())
                  : value.is_floating_point() ? fmt::to_string(value.as_floating_point()->get())
                  : value.is_boolean()        ? fmt::to_string(value.as_boolean()->get())
                                              : value.value_or(std::string());
    }
    return node;
  }

 private:
  std::shared_ptr<const Source> source_;
  std::vector<std::size_t> line_starts_{0};
};

}  // namespace

Node parse_toml(const std::shared_ptr<const Source>& source) {
  const TomlTree tree(source);
  try {
    return tree.node_of(toml::parse(source->text), {}, {});
  } catch (const toml::parse_error& error) {
    fail(tree.place_of(error.source()), fmt::format("this is not TOML: {}", error.description()),
         "write each setting as `key = value`, with quotes around a text");
  }
}

}  // namespace rehearse
