#pragma once

#include <string>

#include "tools/io/document/document.hpp"

namespace rehearse {

/// Sets a dotted key from `KEY=VALUE`, where the value is YAML. A catalog name on the way becomes
/// the `base` of a map, and keys that rule each other out give way to the new one.
void apply_setting(Node& root, const std::string& setting, const std::string& origin = "--set");

/// The same for a key and a value that are already apart.
void set_key(Node& root, std::string_view dotted_key, const Location& key_at, Node value);

}  // namespace rehearse
