#pragma once

#include "tools/analysis/compare/comparison.hpp"
#include "tools/analysis/learn/lesson.hpp"
#include "tools/report/explain_report.hpp"

namespace rehearse {

/// A result with its `name`; an option that cannot run has an `obstacle` and no figures.
Json option_json(const Option& option);
/// Time, cost, memory and utilisation. Options are lettered, and listed above it.
void add_options(Page& page, const std::vector<const Option*>& options,
                 const std::vector<std::string>& labels, bool same_work);
/// "a", "b", and from the 27th on a number.
std::string letter_for(std::size_t index);
/// The points of each series of a comparison's curve, in the order of their positions.
std::vector<std::vector<const Option*>> series_of(const WhatIf& comparison);

std::string flip_sentence(const Flip& flip, const WhatIf& comparison);
Json comparison_json(const WhatIf& comparison);
std::string comparison_text(const WhatIf& comparison, TextStyle style);

Json lessons_json(const std::vector<Lesson>& lessons);
std::string lessons_text(const std::vector<Lesson>& lessons, TextStyle style);
Json lesson_json(const LessonRun& run);
std::string question_text(const LessonRun& run, TextStyle style);
/// `guess` is the option that the learner chose, if any.
std::string answer_text(const LessonRun& run, std::optional<std::size_t> guess, TextStyle style);

}  // namespace rehearse
