#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "tools/arguments/output_kind.hpp"
#include "tools/io/text/files.hpp"

namespace rehearse {

/// Throws where one cannot be written or two are the same, so that no work is done in vain. Empty
/// paths are passed over.
void check_outputs(const std::vector<std::string>& paths);

/// Throws if there is a file that is neither empty nor our own output of this kind.
void check_replaceable(const std::string& path, OutputKind kind);

/// Writes beside the file and then renames, so that a failure leaves an existing file as it was. It
/// refuses a file that the command has read. `-` is standard output.
void write_whole_file(const std::filesystem::path& path, std::string_view text,
                      const LocalFiles& inputs);

/// From now on, a signal that ends the process first removes a file that is half written.
void clean_up_on_signals();

}  // namespace rehearse
