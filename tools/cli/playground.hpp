#pragma once

#include "tools/arguments/arguments.hpp"
#include "tools/cli/cli.hpp"

namespace rehearse {

/// Serves the playground, prints its address and opens it. It returns only if the server fails.
Status run_playground(const Arguments& arguments, const Console& console);

}  // namespace rehearse
