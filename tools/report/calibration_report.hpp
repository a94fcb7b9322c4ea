#pragma once

#include "tools/analysis/calibrate/calibration.hpp"
#include "tools/report/accuracy_report.hpp"

namespace rehearse {

Json calibration_json(const Calibration& calibration, const Coefficients& base);
std::string calibration_text(const Calibration& calibration, const Coefficients& base,
                             const std::string& path, TextStyle style);

}  // namespace rehearse
