#pragma once

#include "tools/arguments/arguments.hpp"

namespace rehearse {

/// Runs a command line, and writes the files that its flags name. `inputs` are the local files that
/// the host reads, none of which is overwritten. Errors come back as values.
Response run_and_write(const Arguments& arguments, Detail detail, const Host& host,
                       const LocalFiles& inputs);

}  // namespace rehearse
