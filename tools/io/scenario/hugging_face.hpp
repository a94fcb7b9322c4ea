#pragma once

#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// Of Transformers or of Diffusers.
bool is_config_json(const Node& document);

/// Reads a `config.json` to the exact parameter count of its class, through its family, or refuses
/// it by name.
Model read_hugging_face(const Node& config, const Catalog& catalog);

}  // namespace rehearse
