#pragma once

#include "tools/api/request.hpp"

namespace rehearse {

/// The shipped catalog and coefficients, under the request's catalogs, profile and measured runs.
std::shared_ptr<const Environment> environment_for(const Request& request, const Host& host,
                                                   std::vector<Diagnostic>& warnings);

}  // namespace rehearse
