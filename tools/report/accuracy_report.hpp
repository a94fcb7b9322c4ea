#pragma once

#include "tools/analysis/response.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {

Json accuracy_json(const Validation& validation);
std::string accuracy_text(const Validation& validation, TextStyle style);
/// Predicted against measured step times, as SVG.
std::string accuracy_plot(const AccuracyReport& report, std::string_view method);

inline constexpr std::size_t kRowsShown = 8;
std::vector<Comparison> worst_rows(std::vector<Comparison> rows);
/// An error that no run measures is `null`, or a dash.
Json error_json(const std::optional<double>& value);
std::string error_cell(const std::optional<double>& value, bool with_sign = false);

}  // namespace rehearse
