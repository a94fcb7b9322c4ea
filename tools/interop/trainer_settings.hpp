#pragma once

#include <string>
#include <vector>

#include "models/training/result.hpp"
#include "tools/io/what_if/change.hpp"

namespace rehearse {

/// The batch and the checkpointing, as Hugging Face's Trainer names them. Both are empty for a plan
/// that it does not run.
std::vector<std::string> trainer_settings(const Result& plan);
/// What its users have to change to get from one job to the other.
std::vector<std::string> trainer_changes(const Job& from, const Result& to);

/// Whether Liger's kernels could be added to the job, and the change that adds them.
bool could_use_liger(const Job& job);
Change with_liger();

}  // namespace rehearse
