#pragma once

#include "tools/interop/launch/imported.hpp"
#include "tools/interop/shell/shell_script.hpp"

namespace rehearse {

/// Lists what the rest of the script does to its training `command`: the files that it sources, and
/// the variables that the framework reads. Throws `InputError` if it trains a second, unlike job.
void report_context(const ShellScript& script, const ShellCommand& command, Imported& job);

bool sets_expandable_segments(const ShellScript& script);

}  // namespace rehearse
