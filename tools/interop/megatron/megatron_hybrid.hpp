#pragma once

#include "tools/interop/shell/flags.hpp"
#include "tools/io/document/document_writer.hpp"

namespace rehearse {

/// The second is the older name.
inline constexpr auto kPatternFlags = spelled("hybrid-layer-pattern", "hybrid-override-pattern");

/// A hybrid's layers, one letter each, as `hybrid_layer_allocation.py` of core 0.19 reads them.
struct HybridPattern {
  std::vector<std::string> layers;
  /// Those between the bars, if it has any.
  std::vector<Count> layers_per_chunk;
};
std::optional<HybridPattern> hybrid_pattern(Flags& flags);

/// The `layer_stack` with that pattern, and with the sizes of `transformer` and the flags.
Json hybrid_model(const HybridPattern& pattern, const Json& transformer, Flags& flags);

}  // namespace rehearse
