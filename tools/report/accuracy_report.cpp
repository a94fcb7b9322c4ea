#include "tools/report/accuracy_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

std::optional<double> after_five(const ErrorsAfterFive& calibrated, const std::string* study) {
  std::vector<double> errors;
  for (const auto& [name, error] : calibrated) {
    if (study == nullptr || name == *study) errors.push_back(error);
  }
  return quantile(errors, 0.5);
}

Json figures_json(const Accuracy& a, std::optional<double> calibrated) {
  return {{"family", a.study},
          {"runs", a.runs},
          {"timed", a.timed},
          {"median_error", error_json(a.median)},
          {"p90_error", error_json(a.p90)},
          {"bias", error_json(a.bias)},
          {"in_range", error_json(a.in_range)},
          {"sweeps", a.sweeps},
          {"regret", error_json(a.regret)},
          {"out_of_memory", a.out_of_memory},
          {"called_fitting", error_json(a.called_fitting)},
          {"called_too_large", error_json(a.called_too_large)},
          {"memory_error", error_json(a.memory)},
          {"large_collective_error", error_json(a.large_collectives)},
          {"small_collective_error", error_json(a.small_collectives)},
          {"error_after_five_runs", error_json(calibrated)}};
}

Json rows_json(const std::vector<Comparison>& rows) {
  Json list = Json::array();
  for (const Comparison& row : rows) {
    const Measurement& measured = row.run->measured();
    list.push_back(
        {{"id", measured.id},
         {"family", row.run->study},
         {"measured", measured.time ? Json(measured.time->count()) : Json()},
         {"predicted", row.time.count()},
         {"error", error_json(row.time_error())},
         {"fits", row.fits},
         {"memory_error",
          measured.peak_memory ? Json(row.memory / *measured.peak_memory - 1) : Json()}});
  }
  return list;
}

void add_overall(Page& page, const AccuracyReport& report, std::optional<double> calibrated) {
  const Accuracy& all = report.overall;
  if (all.median) {
    page.item(
        "Time",
        fmt::format(
            "{} median error in the median family{}; {} inside the 80% range{}.",
            error_cell(all.median),
            report.worst_study
                ? ", and " + error_cell(report.worst_study) + " in the worst of ten runs or more"
                : "",
            error_cell(all.in_range),
            calibrated ? "; " + error_cell(calibrated) + " after calibrating on five runs" : ""));
  }
  if (all.regret)
    page.item("Regret", fmt::format("{} in the mean over {}.", error_cell(all.regret),
                                    plural(all.sweeps, "sweep")));
  std::vector<std::string> memory;
  if (all.called_fitting)
    memory.push_back(fmt::format("{} of {} called fitting", error_cell(all.called_fitting),
                                 plural(all.out_of_memory, "out-of-memory run")));
  if (all.called_too_large)
    memory.push_back(error_cell(all.called_too_large) + " of real runs called too large");
  if (all.memory)
    memory.push_back(error_cell(all.memory) + " median error of the peak in the median family");
  if (!memory.empty()) page.item("Memory", fmt::format("{}.", fmt::join(memory, "; ")));
  if (all.large_collectives || all.small_collectives) {
    page.item("Network",
              fmt::format("median error of collectives: {} from 16 MiB, {} below.",
                          error_cell(all.large_collectives), error_cell(all.small_collectives)));
  }
}

}  // namespace

Json error_json(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

std::string error_cell(const std::optional<double>& value, bool with_sign) {
  if (!value) return "-";
  return with_sign ? fmt::format("{:+.1f}%", 100 * *value) : fmt::format("{:.1f}%", 100 * *value);
}

std::vector<Comparison> worst_rows(std::vector<Comparison> rows) {
  std::erase_if(rows, [](const Comparison& row) { return !row.time_error(); });
  std::ranges::stable_sort(rows, std::greater<>(), [](const Comparison& row) {
    return std::abs(std::log1p(*row.time_error()));
  });
  rows.resize(std::min(rows.size(), kRowsShown));
  return rows;
}

Json accuracy_json(const AccuracyReport& report, const ErrorsAfterFive& calibrated) {
  Json studies = Json::array();
  for (const Accuracy& study : report.studies)
    studies.push_back(figures_json(study, after_five(calibrated, &study.study)));
  Json overall = figures_json(report.overall, after_five(calibrated, nullptr));
  overall["worst_family_error"] = error_json(report.worst_study);
  return {{"schema_version", kSchemaVersion},
          {"overall", overall},
          {"families", studies},
          {"worst", rows_json(worst_rows(report.comparisons))},
          {"runs", rows_json(report.comparisons)}};
}

std::string accuracy_text(const AccuracyReport& report, const ErrorsAfterFive& calibrated,
                          std::string_view method, TextStyle style) {
  Page page(style);
  page.paragraph(fmt::format("{}, {}.", plural(report.overall.runs, "run"), method));
  page.blank_line();
  add_overall(page, report, after_five(calibrated, nullptr));
  page.blank_line();
  std::vector<Page::Row> rows{{"family", "runs", "median", "p90", "bias", "regret", "wrong fit",
                               "memory", calibrated.empty() ? "" : "after 5"}};
  for (const Accuracy& a : report.studies) {
    if (!a.called_fitting && !a.called_too_large) continue;
    const double wrong = a.called_fitting.value_or(0) * a.out_of_memory +
                         a.called_too_large.value_or(0) * (a.runs - a.out_of_memory);
    rows.push_back({a.study, exact_text(a.runs), error_cell(a.median), error_cell(a.p90),
                    error_cell(a.bias, true), error_cell(a.regret), error_cell(wrong / a.runs),
                    error_cell(a.memory),
                    calibrated.empty() ? "" : error_cell(after_five(calibrated, &a.study))});
  }
  if (rows.size() > 1) {
    page.table(rows, "~rrrrrrrr");
    page.paragraph("A negative bias means that predictions are too fast.");
    page.blank_line();
  }
  rows = {{"worst runs", "measured", "predicted", "error"}};
  for (const Comparison& row : worst_rows(report.comparisons)) {
    rows.push_back({row.run->measured().id, time_text(*row.run->measured().time),
                    time_text(row.time), error_cell(row.time_error(), true)});
  }
  if (rows.size() > 1) page.table(rows, "~rrr");
  return std::move(page).text();
}

}  // namespace rehearse
