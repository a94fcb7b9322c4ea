#include "tools/io/document/document.hpp"

#include <algorithm>

#include "tools/io/text/text_file.hpp"

namespace rehearse {

std::string_view take_word(std::string_view& dotted) {
  const std::string_view word = dotted.substr(0, dotted.find_first_of(".[]"));
  dotted.remove_prefix(std::min(dotted.find_first_not_of(".[]", word.size()), dotted.size()));
  return word;
}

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

Node read_document(const Files& files, const std::filesystem::path& path,
                   const Location& named_at) {
  const auto source = read_source(files, path, named_at);
  Node document = parse_document(source);
  if (document.kind == Node::Kind::null)
    fail({source}, "this file is empty", "check that it was saved or downloaded whole");
  return document;
}

}  // namespace rehearse
