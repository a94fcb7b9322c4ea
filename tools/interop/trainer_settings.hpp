#pragma once

#include <string>
#include <vector>

#include "models/training/job/job.hpp"

namespace rehearse {

/// The batch and the checkpointing, as Hugging Face's Trainer names them. Both are empty for other
/// software.
std::vector<std::string> trainer_settings(const Job& job);
/// What its users have to change to get from one job to the other.
std::vector<std::string> trainer_changes(const Job& from, const Job& to);

/// Whether Liger's kernels could be added to the job, and the workload with them.
bool could_use_liger(const Job& job);
void add_liger(Workload& workload);

}  // namespace rehearse
