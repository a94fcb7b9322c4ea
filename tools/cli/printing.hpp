#pragma once

#include "tools/arguments/arguments.hpp"
#include "tools/cli/cli.hpp"

namespace rehearse {

/// Runs a command, writes the files that the flags name, and prints the answer.
Status run_and_print(const Arguments& arguments, const Console& console);

/// `simulate` for each line of `--batch`.
Status run_batch(const Arguments& arguments, const Console& console);

}  // namespace rehearse
