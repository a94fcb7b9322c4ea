#pragma once

#include "tools/io/scenario/validation.hpp"

namespace rehearse {

/// Whether the job uses any of these, among the features up to `last`.
bool uses_any(const Job& job, const Features& features, Feature last = Feature::serial_gradients);

/// One for each of these that the job uses, which says that `software` cannot express it.
std::vector<ValidationError> errors_for(const Job& job, const Features& features,
                                        std::string_view software);

/// Those that a search could avoid: a pinned key is the user's word that the software can do it.
Features left_open(const Features& features, const StrategyRequest& pinned, Count layers);

/// What the configuration of each cannot express, in the versions that docs/frameworks.md names.
Features lacking_in_megatron();
Features lacking_in_deepspeed();
Features lacking_in_torchtitan();
Features lacking_in_maxtext();

/// What `advise` does not offer to a workload that names the framework.
Features lacking_in(Framework framework);

}  // namespace rehearse
