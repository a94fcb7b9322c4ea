#pragma once

#include "tools/cli/arguments.hpp"

namespace rehearse {

// The request that each command's flags stand for.

Command simulate_request(const Arguments& arguments);
Command advise_request(const Arguments& arguments);
Command compare_request(const Arguments& arguments);
Command explain_request(const Arguments& arguments);
Command learn_request(const Arguments& arguments);
Command check_request(const Arguments& arguments);
Command export_request(const Arguments& arguments);
Command import_request(const Arguments& arguments);
Command model_request(const Arguments& arguments);
Command catalog_request(const Arguments& arguments);
Command validate_request(const Arguments& arguments);
Command calibrate_request(const Arguments& arguments);
Command fit_request(const Arguments& arguments);
Command init_request(const Arguments& arguments);
Command schema_request(const Arguments& arguments);

}  // namespace rehearse
