#pragma once

#include <string>
#include <vector>

#include "tools/io/document/document.hpp"

namespace rehearse {

/// Throws for a user's entry of `families` that is not in the form of one.
void check_family(const Node& entry);

/// The entries of `families`: the user's own, and behind them those of `configs/families/`.
class Families {
 public:
  explicit Families(const std::vector<Node>& users);

  /// The family of a `model_type` with all that it takes from its bases, or null.
  [[nodiscard]] Node find(const std::string& type) const;
  [[nodiscard]] std::vector<std::string> names() const;
  /// The one whose name or, failing that, whose fields are most like those of a configuration.
  [[nodiscard]] std::string nearest_to(const std::string& type, const Node& config) const;

 private:
  [[nodiscard]] Node with_bases(const Node& entry, std::size_t depth) const;
  [[nodiscard]] const Node* entry_named(const std::string& name, const Node* other_than) const;

  std::vector<const Node*> entries_;
};

/// Whether the family has it among its `fields` or their `synonyms`.
bool declares(const Node& family, std::string_view field);

}  // namespace rehearse
