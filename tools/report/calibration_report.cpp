#include "tools/report/calibration_report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/built_in.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/logged_steps_report.hpp"

namespace rehearse {
namespace {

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

void add_caveats(Page& page, const Calibration& calibration) {
  const Accuracy after = assess(calibration.after).overall;
  if (after.large_collectives && after.small_collectives) {
    page.item(
        "", fmt::format("Collectives stay {} off from 16 MiB, and {} below.",
                        error_cell(after.large_collectives), error_cell(after.small_collectives)));
  }
  const auto wrong_verdicts = [](const std::vector<Comparison>& rows) {
    return std::ranges::count_if(rows, [](const Comparison& row) {
      return !row.is_collective() && row.fits() != row.run->measured().fits;
    });
  };
  if (const auto before = wrong_verdicts(calibration.before); before > 0) {
    page.item("Memory", fmt::format("Whether it fits was wrong for {}, and is now for {}. That "
                                    "moves the memory model too: check the strategy of those runs.",
                                    plural(before, "run"), wrong_verdicts(calibration.after)));
  }
}

}  // namespace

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
          {"error_before", error_json(median_error(calibration.before))},
          {"error_left_out", error_json(median_error(calibration.left_out))},
          {"error_fitted", error_json(median_error(calibration.after))},
          {"architectures", calibration.profile.architectures},
          {"logs", logged_steps_json(calibration.before)},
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
  add_logged_steps(page, calibration.before);
  page.item("Before", error_cell(median_error(calibration.before)) + " median error of time.");
  page.item("After", calibration.left_out.empty()
                         ? error_cell(median_error(calibration.after)) +
                               " on the run itself. With one run, none can be left out to check."
                         : fmt::format("{} on runs left out of the fit, and {} on those in it.",
                                       error_cell(median_error(calibration.left_out)),
                                       error_cell(median_error(calibration.after))));
  add_caveats(page, calibration);
  page.blank_line();
  std::vector<Page::Row> rows{{"run", "measured", "before", "left out"}};
  for (const Comparison& row : worst_rows(calibration.before)) {
    const auto left_out = std::ranges::find(calibration.left_out, row.run, &Comparison::run);
    rows.push_back(
        {row.run->measured().id, time_text(*row.run->measured().time),
         error_cell(row.time_error(), true),
         left_out == calibration.left_out.end() ? "-" : error_cell(left_out->time_error(), true)});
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
