#pragma once

#include "tools/report/result_report.hpp"

namespace rehearse {

/// Parameters, FLOPs and memory of a workload, on no hardware in particular.
Json model_json(const std::shared_ptr<const Workload>& workload, const Coefficients& coefficients);
std::string model_text(const std::shared_ptr<const Workload>& workload,
                       const Coefficients& coefficients, TextStyle style);

}  // namespace rehearse
