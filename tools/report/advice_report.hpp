#pragma once

#include "tools/analysis/advise/advice.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Json advice_json(const Advice& advice);
Json suggestions_json(const std::vector<Suggestion>& suggestions);
/// The best plan with the option, and the number that defeats it.
std::string verdict_on(const Alternative& alternative, const Advice& advice);
/// ", after porting" where the plan needs other code than the scenario's own cluster does.
std::string porting_remark(const Result& plan, const Advice& advice);
std::string scaling_sentence(const Scaling& scaling);
/// Whether both are the same plan on the same hardware.
bool is_same_plan(const Result& a, const Result& b);
std::string advice_text(const Advice& advice, const Scenario& scenario, TextStyle style);

}  // namespace rehearse
