#pragma once

#include "tools/analysis/trial/trial.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Json trial_json(const TrialRun& trial);
/// `folder` is where its files were written.
std::string trial_text(const TrialRun& trial, const std::string& folder, TextStyle style);

Json trial_cost_json(const TrialCost& cost);
/// "about 18 min and $12".
std::string trial_cost_phrase(const TrialCost& cost);
/// The words of a command that asks the same question.
std::vector<std::string> question_words(const std::string& command,
                                        const QuestionArguments& arguments);

}  // namespace rehearse
