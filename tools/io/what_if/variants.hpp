#pragma once

#include "tools/io/scenario/scenario.hpp"
#include "tools/io/text/setting.hpp"

namespace rehearse {

/// One option of a comparison.
struct Variant {
  std::string name;
  Scenario scenario;
  /// Under a numeric `--vary`: its value, and the name that it shares with the rest of its curve.
  std::optional<double> position{};
  std::string series{};
};

/// The same before it is read.
struct VariantDocument {
  std::string name;
  Node document;
  std::optional<double> position{};
  std::string series{};
};

/// Throws `InputError` for one that has no workload.
Variant read_variant(VariantDocument variant, const Catalog& catalog);

/// Sets each value of `changes`. Nested maps merge; a dotted key or an empty map replaces.
void apply_changes(Node& document, const Node& changes);

/// A scenario is one variant. A what-if file has one for each of its `variants`, which go over its
/// `base` after the settings have.
std::vector<VariantDocument> variants_of(const Files& files, const std::string& name,
                                         const Node& document,
                                         const std::vector<Setting>& settings);

/// A key and the values that it takes, from `KEY=A,B,C` or `KEY=FROM..TO[:STEP]`.
struct Variation {
  std::string key;
  std::vector<std::string> values;
  /// The leading number of each value, if all have one and the same unit.
  std::vector<double> numbers;
  std::string unit;
};

Variation read_variation(const std::string& text);
/// The last numeric one, which the scaling curve follows.
const Variation* curve_of(const std::vector<Variation>& variations);
/// Every variant with every combination of values.
std::vector<VariantDocument> varied(const std::vector<VariantDocument>& variants,
                                    const std::vector<Variation>& variations);

}  // namespace rehearse
