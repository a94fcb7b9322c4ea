#pragma once

#include <filesystem>
#include <string_view>

namespace rehearse {

/// Writes beside the file and then renames, so that a failure leaves an existing file as it was.
void write_whole_file(const std::filesystem::path& path, std::string_view text);

}  // namespace rehearse
