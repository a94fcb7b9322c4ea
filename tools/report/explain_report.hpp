#pragma once

#include "tools/analysis/explain/explanation.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

/// What the limit is in this job, with its figures: "the NICs, at 12.5 GB/s each".
std::string limit_phrase(const Bottleneck& bottleneck, const Result& result);
Json bottleneck_json(const Bottleneck& bottleneck, const Result& result);

Json explanation_json(const Explanation& explanation);
std::string explanation_text(const Explanation& explanation, TextStyle style);

}  // namespace rehearse
