#pragma once

#include <string>
#include <string_view>

namespace rehearse {

/// CRC-32, in eight hexadecimal digits.
std::string checksum_of(std::string_view text);

/// The text with a last comment that shows whether it was edited.
std::string with_checksum(const std::string& text);
/// False for a text without that comment.
bool was_edited(std::string_view text);

}  // namespace rehearse
