#pragma once

#include <regex>
#include <string>

namespace rehearse {

/// A terminal's codes for colour and underlining. Copying from a terminal may lose their first
/// byte.
inline std::string without_colour_codes(const std::string& text) {
  static const std::regex kCode(R"(\x1b?\[[0-9;]{1,24}m)");
  return std::regex_replace(text, kCode, "");
}

}  // namespace rehearse
