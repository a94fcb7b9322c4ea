#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tools/interop/launch/imported.hpp"

namespace rehearse {
bool is_megatron_log(const Source& source);
/// The run as a scenario with `measured`: from the arguments that Megatron prints at its start, and
/// the median time of its iterations but the first.
Imported from_megatron_log(const std::shared_ptr<const Source>& source, const Catalog& catalog);

}  // namespace rehearse
