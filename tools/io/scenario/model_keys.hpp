#pragma once

#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

inline constexpr Count kMaxLayers = 100'000;
inline constexpr Count kMaxWidth = 100'000'000;
inline constexpr Count kMaxParameters = 1'000'000'000'000'000;

/// A catalog name, the path of a `config.json` or of its folder, or a map.
Model read_model(const Node& node, const Catalog& catalog);

/// Throws for a shape that contradicts itself or is too large. `node` is the map that gave it.
void check_transformer(const Transformer& model, const Node& node);

}  // namespace rehearse
