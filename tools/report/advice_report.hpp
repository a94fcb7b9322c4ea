#pragma once

#include "tools/analysis/advise/advice.hpp"
#include "tools/analysis/response.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Json advice_json(const Advice& advice);
/// The best plan with the option, and the number that defeats it.
std::string verdict_on(const RuledOut& option, const Advice& advice);
/// What has to be rewritten or installed to run the plan, if the hardware was ours to choose.
std::optional<std::string> porting_of(const Result& plan, const Advice& advice);
/// Why nothing is recommended, as a sentence.
std::string obstacle_sentence(const Advice& advice);
/// ", after porting" where the plan needs other code than the scenario's own cluster does.
std::string porting_remark(const Result& plan, const Advice& advice);
/// What sets a plan apart, other than its time and its cost.
std::string needs_cell(const Result& plan, const Advice& advice);
/// "Fastest", "On only 16".
std::string merit_phrase(const Alternative& other);
std::string scaling_sentence(const Scaling& scaling);
/// "20% slower and 10% cheaper": for the run or for each sample, since an option may change the
/// batch.
std::string against(const Result& plan, const Result& best);
/// Whether both are the same plan on the same hardware.
bool is_same_plan(const Result& a, const Result& b);
/// "fp8 would cut the time by about 25% (--set workload.precision=fp8)."
std::string suggestion_sentence(const Suggestion& suggestion, const Result& plan);
/// One screen, unless the style is verbose.
std::string advice_text(const AdviceOnScenario& answer, TextStyle style);

/// What is said of one of its plans that is not the recommended one.
std::string other_plan_text(const AdviceOnScenario& answer, const Result& plan, TextStyle style);

/// The parts of the verbose text: the ranked plans, and what was ruled out.
void add_ranked_plans(Page& page, const Advice& advice);
void add_rejections(Page& page, const Advice& advice, bool only_asked);
/// Why nothing is recommended, and what would change that.
void add_no_plan(Page& page, const Advice& advice);

}  // namespace rehearse
