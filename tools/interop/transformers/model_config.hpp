#pragma once

#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// A config.json from which Transformers builds the workload's model, or one of its shape. Empty
/// where none can be written that reads back as that model.
std::string config_json_for(const Workload& workload, const Catalog& catalog);

}  // namespace rehearse
