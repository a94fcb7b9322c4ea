#pragma once

#include "tools/interop/launch/imported.hpp"
#include "tools/interop/shell/flags.hpp"

namespace rehearse {

/// Whether the command is for that fork, by its flags.
bool is_megatron_deepspeed(const Flags& flags);

/// The key of the model that a flag's count goes to; empty for any other flag.
std::string key_of_flag(std::string_view flag);

/// As `workload.model` takes it. Megatron's defaults are GPT-2's, and so oppose the format's.
Json megatron_model(Flags& flags, Imported& job);

/// The layers of each chunk in a text such as `Et*3|(tt|)*29,m|L`.
std::vector<Count> read_pipeline_layout(const Node& layout);

}  // namespace rehearse
