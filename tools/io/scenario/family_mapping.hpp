#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/io/document/formula.hpp"

namespace rehearse {

/// Applies a family's formulas to one `config.json`.
class FamilyMapping {
 public:
  /// Throws where the file lacks a field that the family requires. `flags` are the model's keys
  /// that take true or false.
  FamilyMapping(const Node& family, const Node& config, const std::set<std::string>& flags);

  /// The model's keys, each located at the field that it follows from.
  Node model();
  /// The keys of a section such as `notes` whose formula holds.
  std::vector<std::string> holding(std::string_view section);
  /// By its own name or a synonym. Null where the file leaves it out.
  [[nodiscard]] const Node* given(const std::string& field) const;

 private:
  [[nodiscard]] const Node* entry(std::string_view section, std::string_view key) const;
  /// Where the file has the first field that a formula reads.
  [[nodiscard]] Location place_of(const Node& formula) const;
  [[nodiscard]] const Node& stated(const Node& declared) const;
  double read_field(const Node& declared);
  double look_up(const Formulas::Term& term, std::size_t index, const Node& formula);
  std::vector<double> values_of(const Node& formula, std::size_t count);
  std::vector<double> for_each_layer(const Node& map, const Node& formula);
  double value_of(const Node& formula);
  Node scalar(const Node& formula, double value);
  Node expand(const Node& keys);

  const Node& family_;
  const Node& config_;
  const std::set<std::string>& flags_;
  Formulas formulas_;
  /// Empty while it is being worked out.
  std::map<std::string, std::optional<double>> named_values_;
};

}  // namespace rehearse
