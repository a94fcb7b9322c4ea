#pragma once

#include "tools/interop/launch/imported.hpp"
#include "tools/interop/shell/flags.hpp"

namespace rehearse {

/// As `workload.model` takes it. Megatron's defaults are GPT-2's, and so oppose the format's.
Json megatron_model(Flags& flags, Imported& job);

/// The layers of each chunk in a text such as `Et*3|(tt|)*29,m|L`.
std::vector<Count> read_pipeline_layout(const Node& layout);

}  // namespace rehearse
