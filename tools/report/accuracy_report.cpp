#include "tools/report/accuracy_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/config/built_in.hpp"
#include "models/words.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kRowsShown = 8;

Json figure(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

std::string cell(const std::optional<double>& value, bool with_sign = false) {
  if (!value) return "-";
  return with_sign ? fmt::format("{:+.1f}%", 100 * *value) : fmt::format("{:.1f}%", 100 * *value);
}

std::optional<double> after_five(const ErrorsAfterFive& calibrated, const std::string* family) {
  std::vector<double> errors;
  for (const auto& [name, error] : calibrated) {
    if (family == nullptr || name == *family) errors.push_back(error);
  }
  return quantile(errors, 0.5);
}

std::vector<Comparison> worst_rows(std::vector<Comparison> rows) {
  std::erase_if(rows, [](const Comparison& row) { return !row.time_error(); });
  std::ranges::stable_sort(rows, std::greater<>(), [](const Comparison& row) {
    return std::abs(std::log1p(*row.time_error()));
  });
  rows.resize(std::min(rows.size(), kRowsShown));
  return rows;
}

Json figures_json(const Accuracy& a, std::optional<double> calibrated) {
  return {{"family", a.family},
          {"runs", a.runs},
          {"timed", a.timed},
          {"median_error", figure(a.median)},
          {"p90_error", figure(a.p90)},
          {"bias", figure(a.bias)},
          {"in_range", figure(a.in_range)},
          {"sweeps", a.sweeps},
          {"regret", figure(a.regret)},
          {"out_of_memory", a.out_of_memory},
          {"called_fitting", figure(a.called_fitting)},
          {"called_too_large", figure(a.called_too_large)},
          {"memory_error", figure(a.memory)},
          {"large_collective_error", figure(a.large_collectives)},
          {"small_collective_error", figure(a.small_collectives)},
          {"error_after_five_runs", figure(calibrated)}};
}

Json rows_json(const std::vector<Comparison>& rows) {
  Json list = Json::array();
  for (const Comparison& row : rows) {
    const Measurement& measured = row.run->measured();
    list.push_back(
        {{"id", measured.id},
         {"family", row.run->family},
         {"measured", measured.time ? Json(measured.time->count()) : Json()},
         {"predicted", row.time.count()},
         {"error", figure(row.time_error())},
         {"fits", row.fits},
         {"memory_error",
          measured.peak_memory ? Json(row.memory / *measured.peak_memory - 1) : Json()}});
  }
  return list;
}

std::optional<double> median_error(const std::vector<Comparison>& rows) {
  std::vector<double> errors;
  for (const Comparison& row : rows) {
    if (row.time_error()) errors.push_back(std::abs(*row.time_error()));
  }
  return quantile(errors, 0.5);
}

/// Those that moved by 2% or more, the largest move first.
std::vector<CoefficientSpec> moved_in(const Profile& profile, const Coefficients& base) {
  const auto move = [&](const CoefficientSpec& spec) {
    const auto found = profile.values.find(spec.name);
    return found == profile.values.end() || spec.site_spread == 0
               ? 0
               : std::abs(std::log(found->second / base(spec.name)));
  };
  std::vector<CoefficientSpec> specs = coefficient_specs();
  std::erase_if(specs, [&](const CoefficientSpec& spec) { return move(spec) < 0.02; });
  std::ranges::stable_sort(specs, std::greater<>(), [&](const CoefficientSpec& spec) {
    return move(spec) / spec.site_spread;
  });
  return specs;
}

void add_overall(Page& page, const AccuracyReport& report, std::optional<double> calibrated) {
  const Accuracy& all = report.overall;
  if (all.median) {
    page.item(
        "Time",
        fmt::format("{} median error in the median family{}; {} inside the 80% range{}.",
                    cell(all.median),
                    report.worst_family
                        ? ", and " + cell(report.worst_family) + " in the worst of ten runs or more"
                        : "",
                    cell(all.in_range),
                    calibrated ? "; " + cell(calibrated) + " after calibrating on five runs" : ""));
  }
  if (all.regret)
    page.item("Regret", fmt::format("{} in the mean over {}.", cell(all.regret),
                                    plural(all.sweeps, "sweep")));
  std::vector<std::string> memory;
  if (all.called_fitting)
    memory.push_back(fmt::format("{} of {} called fitting", cell(all.called_fitting),
                                 plural(all.out_of_memory, "out-of-memory run")));
  if (all.called_too_large)
    memory.push_back(cell(all.called_too_large) + " of real runs called too large");
  if (all.memory)
    memory.push_back(cell(all.memory) + " median error of the peak in the median family");
  if (!memory.empty()) page.item("Memory", fmt::format("{}.", fmt::join(memory, "; ")));
  if (all.large_collectives || all.small_collectives) {
    page.item("Network", fmt::format("median error of collectives: {} from 16 MiB, {} below.",
                                     cell(all.large_collectives), cell(all.small_collectives)));
  }
}

}  // namespace

Json accuracy_json(const AccuracyReport& report, const ErrorsAfterFive& calibrated) {
  Json families = Json::array();
  for (const Accuracy& family : report.families)
    families.push_back(figures_json(family, after_five(calibrated, &family.family)));
  Json overall = figures_json(report.overall, after_five(calibrated, nullptr));
  overall["worst_family_error"] = figure(report.worst_family);
  return {{"schema_version", kSchemaVersion},
          {"overall", overall},
          {"families", families},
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
  std::vector<Page::Row> rows{{"family", "runs", "median", "p90", "bias", "regret", "verdict",
                               "memory", calibrated.empty() ? "" : "after 5"}};
  for (const Accuracy& a : report.families) {
    if (!a.called_fitting && !a.called_too_large) continue;
    const double wrong = a.called_fitting.value_or(0) * a.out_of_memory +
                         a.called_too_large.value_or(0) * (a.runs - a.out_of_memory);
    rows.push_back({a.family, exact_text(a.runs), cell(a.median), cell(a.p90), cell(a.bias, true),
                    cell(a.regret), cell(wrong / a.runs), cell(a.memory),
                    calibrated.empty() ? "" : cell(after_five(calibrated, &a.family))});
  }
  if (rows.size() > 1) {
    page.table(rows, "~rrrrrrrr");
    page.paragraph("verdict: the runs whose fit verdict is wrong. A negative bias is too fast.");
    page.blank_line();
  }
  rows = {{"worst runs", "measured", "predicted", "error"}};
  for (const Comparison& row : worst_rows(report.comparisons)) {
    rows.push_back({row.run->measured().id, time_text(*row.run->measured().time),
                    time_text(row.time), cell(row.time_error(), true)});
  }
  if (rows.size() > 1) page.table(rows, "~rrr");
  return std::move(page).text();
}

Json calibration_json(const Calibration& calibration, const Coefficients& base) {
  Json moved = Json::array();
  for (const CoefficientSpec& spec : moved_in(calibration.profile, base)) {
    moved.push_back({{"name", spec.name},
                     {"before", base(spec.name)},
                     {"after", calibration.profile.values.at(spec.name)},
                     {"meaning", spec.meaning}});
  }
  return {{"schema_version", kSchemaVersion},
          {"runs", calibration.before.size()},
          {"error_before", figure(median_error(calibration.before))},
          {"error_left_out", figure(median_error(calibration.left_out))},
          {"error_fitted", figure(median_error(calibration.after))},
          {"architectures", calibration.profile.architectures},
          {"moved", moved}};
}

std::string calibration_text(const Calibration& calibration, const Coefficients& base,
                             const std::string& path, TextStyle style) {
  Page page(style);
  page.paragraph(
      fmt::format("Calibrated on {}. Use it with `--profile {}`; it applies to {} devices.",
                  plural(static_cast<Count>(calibration.before.size()), "run"), path,
                  calibration.profile.architectures == std::vector<std::string>{""}
                      ? "custom"
                      : fmt::format("{}", fmt::join(calibration.profile.architectures, ", "))));
  page.blank_line();
  page.item("Before", cell(median_error(calibration.before)) + " median error of time.");
  page.item("After", calibration.left_out.empty()
                         ? cell(median_error(calibration.after)) +
                               " on the run itself. With one run, none can be left out to check."
                         : fmt::format("{} on runs left out of the fit, and {} on those in it.",
                                       cell(median_error(calibration.left_out)),
                                       cell(median_error(calibration.after))));
  page.blank_line();
  std::vector<Page::Row> rows{{"run", "measured", "before", "left out"}};
  for (const Comparison& row : worst_rows(calibration.before)) {
    const auto left_out = std::ranges::find(calibration.left_out, row.run, &Comparison::run);
    rows.push_back(
        {row.run->measured().id, time_text(*row.run->measured().time), cell(row.time_error(), true),
         left_out == calibration.left_out.end() ? "-" : cell(left_out->time_error(), true)});
  }
  page.table(rows, "~rrr");
  rows = {{"moved most", "from", "to"}};
  for (const CoefficientSpec& spec : moved_in(calibration.profile, base)) {
    if (rows.size() <= kRowsShown)
      rows.push_back({spec.name, number_text(base(spec.name)),
                      number_text(calibration.profile.values.at(spec.name))});
  }
  if (rows.size() > 1) {
    page.blank_line();
    page.table(rows, "lrr");
  }
  return std::move(page).text();
}

}  // namespace rehearse
