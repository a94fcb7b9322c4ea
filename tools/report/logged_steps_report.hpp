#pragma once

#include "tools/analysis/calibrate/accuracy.hpp"
#include "tools/report/page.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

/// For each run that comes from a training log: which steps gave its time, and which did not.
Json logged_steps_json(const std::vector<Comparison>& rows);
void add_logged_steps(Page& page, const std::vector<Comparison>& rows);

}  // namespace rehearse
