#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/io/text/diagnostic.hpp"
#include "tools/io/text/files.hpp"

namespace rehearse {

/// A value of a YAML or JSON document, which knows where it stands.
struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text{};
  Location at{};
  /// The items of a list, or the values of a map.
  std::vector<Node> children{};
  /// Its key in a map. An item of a list has the key of the list.
  std::string key{};
  Location key_at{};

  [[nodiscard]] bool is_scalar() const { return kind == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  [[nodiscard]] const Node* find(std::string_view name) const;
  /// The place of a dotted key or, where it is absent, of the nearest key above it.
  [[nodiscard]] Location locate(std::string_view dotted_key) const;
};

/// Removes the first word of a dotted key, such as `pools` of `pools[0].nodes`, and returns it.
std::string_view take_word(std::string_view& dotted);

/// Reads JSON as JSON and all else as YAML, with its anchors and merge keys.
Node parse_document(const std::shared_ptr<const Source>& source);
/// JSON only, which may have `//` and `/* */` comments.
Node parse_json(const std::shared_ptr<const Source>& source);
Node parse_toml(const std::shared_ptr<const Source>& source);

/// A whole file, which must hold something. `named_at` is where the path was given.
Node read_document(const Files& files, const std::filesystem::path& path,
                   const Location& named_at = {});

}  // namespace rehearse
