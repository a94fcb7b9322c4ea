#pragma once

#include "models/workload/model.hpp"
#include "tools/io/scenario/keys.hpp"

namespace rehearse {

inline constexpr Count kMaxWidth = 100'000'000;
inline constexpr Count kMaxParameters = 1'000'000'000'000'000;

/// The keys of `kind: transformer`.
const Keys<Transformer>& transformer_keys();
/// Reads them into a model that has that shape, and finishes the map.
void read_transformer(Fields& fields, Model& model, bool based, const Catalog& catalog);

/// Throws for a shape that contradicts itself or is too large. `node` is the map that gave it.
void check_transformer(const Transformer& model, const Node& node);

}  // namespace rehearse
