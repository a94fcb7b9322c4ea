#pragma once

#include "tools/analysis/advise/advice.hpp"
#include "tools/analysis/explain/explanation.hpp"
#include "tools/analysis/learn/lesson.hpp"

namespace rehearse {

/// One page that needs no other file, runs no script and is barred from the network.
std::string html_page(std::string_view title, const std::string& body);

std::string result_html(const Result& result, const std::vector<Remedy>& remedies,
                        const Coefficients& coefficients);
std::string advice_html(const Advice& advice, const Scenario& scenario,
                        const Coefficients& coefficients);
std::string explanation_html(const Explanation& explanation, const Coefficients& coefficients);
std::string comparison_html(const WhatIf& comparison, const Coefficients& coefficients);
std::string lesson_html(const LessonRun& run, const Coefficients& coefficients);

}  // namespace rehearse
