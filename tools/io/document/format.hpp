#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rehearse {

struct Catalog;

/// A template, so that a format can hold keys that hold formats.
template <class Value>
struct NamedKey {
  std::string name;
  Value format;
  /// What stands for its dotted path in a flag or the heading of a table.
  std::vector<std::string> short_names{};
};

/// What a value may look like. The schema and the short names of keys are made from these.
struct Format {
  enum class Kind : std::uint8_t {
    any,
    text,
    number,
    whole_number,
    /// A number that needs its unit.
    quantity,
    flag,
    choice,
    /// Of an entry in the catalog.
    name,
    map,
    /// A map whose keys are not listed. `names` are those that it must have.
    open_map,
    list,
    either
  };

  Kind kind = Kind::any;
  std::string description{};
  double least = 0;
  /// Those to choose from, and other spellings of them.
  std::vector<std::string> names{};
  std::vector<std::string> synonyms{};
  std::vector<std::string> (*catalog_names)(const Catalog&) = nullptr;
  std::vector<NamedKey<Format>> keys{};
  /// The alternatives of `either`, or the one format of the items of a list or an open map.
  std::vector<Format> parts{};
};

using KeyFormat = NamedKey<Format>;

inline Format either(std::vector<Format> parts) {
  return {.kind = Format::Kind::either, .parts = std::move(parts)};
}
inline Format list_format(Format item) {
  return {.kind = Format::Kind::list, .parts = {std::move(item)}};
}

}  // namespace rehearse
