#pragma once

#include "tools/arguments/arguments.hpp"

namespace rehearse {

/// The request that a command's flags stand for. Throws `InputError` for a command that is none,
/// such as `man`.
Request request_of(const Arguments& arguments, Detail detail);

}  // namespace rehearse
