#pragma once

#include <string>

namespace rehearse {

/// The dotted key that a last word such as `micro_batch` stands for. Any other comes back as it is.
std::string full_key(const std::string& key);

}  // namespace rehearse
