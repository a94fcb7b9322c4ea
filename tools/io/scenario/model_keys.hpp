#pragma once

#include "tools/io/scenario/catalog.hpp"
#include "tools/io/scenario/transformer_keys.hpp"

namespace rehearse {

inline constexpr std::string_view kUnknownFlops =
    "Without `flops`, each parameter is taken to be used once for a sample, which is far too "
    "little "
    "for images and text. Give `flops`, or one step time with `--measured`.";

/// A catalog name, the path of a `config.json` or of its folder, or a map.
Model read_model(const Node& node, const Catalog& catalog);
/// In the form that a scenario or a catalog file takes.
Json write_model(const Model& model);
ValueType<Model> model_type();

/// Whatever their names.
bool has_same_shape(const Model& a, const Model& b);

}  // namespace rehearse
