#pragma once

#include <string>
#include <vector>

#include "models/training/job/job.hpp"

namespace rehearse {
/// A sentence for each key that is not at its default, and yet changes nothing in this job.
std::vector<std::string> ineffective_keys(const Job& job);

}  // namespace rehearse
