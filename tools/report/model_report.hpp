#pragma once

#include "tools/analysis/predict/model_summary.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

/// Parameters, FLOPs and memory of a workload, on no hardware in particular.
Json model_json(const ModelSummary& summary);
std::string model_text(const ModelSummary& summary, TextStyle style);

}  // namespace rehearse
