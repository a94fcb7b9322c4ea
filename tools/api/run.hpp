#pragma once

#include "tools/api/request.hpp"
#include "tools/io/host.hpp"

namespace rehearse {

/// The one entry point, for every command and every caller. It writes no file and throws nothing:
/// bad input, a bug and cancellation are each a `Status`.
Response run(const Request& request, const Host& host);

}  // namespace rehearse
