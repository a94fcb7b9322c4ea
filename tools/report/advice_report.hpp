#pragma once

#include "tools/advise/advice.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Json advice_json(const Advice& advice);
std::string advice_text(const Advice& advice, const Scenario& scenario, TextStyle style);

}  // namespace rehearse
