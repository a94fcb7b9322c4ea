#pragma once

#include <string>
#include <vector>

namespace rehearse {

/// The dotted key that a last word such as `micro_batch` stands for. Any other comes back as it is.
std::string full_key(const std::string& key);
/// The short names and the top-level keys, as they are spelled.
const std::vector<std::string>& short_names();

}  // namespace rehearse
