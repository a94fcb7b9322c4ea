#pragma once

#include "tools/calibrate/calibration.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

/// By family; empty where no calibration was tried.
using ErrorsAfterFive = std::map<std::string, double>;

Json accuracy_json(const AccuracyReport& report, const ErrorsAfterFive& calibrated);
std::string accuracy_text(const AccuracyReport& report, const ErrorsAfterFive& calibrated,
                          std::string_view method, TextStyle style);
/// Predicted against measured step times, as SVG.
std::string accuracy_plot(const AccuracyReport& report, std::string_view method);

Json calibration_json(const Calibration& calibration, const Coefficients& base);
std::string calibration_text(const Calibration& calibration, const Coefficients& base,
                             const std::string& path, TextStyle style);

}  // namespace rehearse
