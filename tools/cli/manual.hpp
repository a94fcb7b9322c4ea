#pragma once

#include <string>
#include <vector>

#include "tools/arguments/parser.hpp"

namespace rehearse {

/// In roff.
std::string man_page(const std::vector<CommandHelp>& commands);

/// For `bash`, `zsh` or `fish`.
std::string completion_script(std::string_view shell, const std::vector<CommandHelp>& commands);

}  // namespace rehearse
