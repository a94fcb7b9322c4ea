#pragma once

#include "models/workload/model.hpp"
#include "tools/io/document/document.hpp"

namespace rehearse {

/// Reads a `config.json` to the exact parameter count of its class in transformers 4.57, or
/// refuses its `model_type` by name.
Model read_hugging_face(const Node& config);

}  // namespace rehearse
