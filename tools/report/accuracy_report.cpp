#include "tools/report/accuracy_report.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/text/words.hpp"
#include "tools/report/logged_steps_report.hpp"

namespace rehearse {
namespace {

std::optional<double> after_five(const MeasuredChecks& checks, const std::string* study) {
  std::vector<double> errors;
  for (const auto& [name, check] : checks) {
    if ((study == nullptr || name == *study) && check.after_runs.contains(5))
      errors.push_back(check.after_runs.at(5).after);
  }
  return quantile(errors, 0.5);
}

/// For each number of measured runs. `most_worsened` is negative if they help every study.
Json after_runs_json(const MeasuredChecks& checks) {
  std::map<Count, std::map<std::string, ErrorAfterRuns>> by_count;
  for (const auto& [name, check] : checks) {
    for (const auto& [count, error] : check.after_runs) by_count[count][name] = error;
  }
  Json rows = Json::array();
  for (const auto& [count, studies] : by_count) {
    std::vector<double> before;
    std::vector<double> after;
    double inside = 0;
    std::map<double, std::string> changes;
    for (const auto& [name, error] : studies) {
      before.push_back(error.before);
      after.push_back(error.after);
      inside += error.in_range / studies.size();
      changes[error.after - error.before] = name;
    }
    rows.push_back({{"runs", count},
                    {"studies", studies.size()},
                    {"error_before", *quantile(before, 0.5)},
                    {"error", *quantile(after, 0.5)},
                    {"in_range", inside},
                    {"most_worsened", changes.rbegin()->first},
                    {"most_worsened_study", changes.rbegin()->second}});
  }
  return rows;
}

Json trials_json(const MeasuredChecks& checks) {
  std::vector<double> regrets;
  std::vector<double> of_studies;
  const auto mean = [](const std::vector<double>& all) {
    return std::accumulate(all.begin(), all.end(), 0.0) / all.size();
  };
  for (const auto& [name, check] : checks) {
    regrets.insert(regrets.end(), check.trial_regrets.begin(), check.trial_regrets.end());
    if (!check.trial_regrets.empty()) of_studies.push_back(mean(check.trial_regrets));
  }
  if (regrets.empty()) return {};
  return {{"sweeps", regrets.size()},
          {"regret", mean(regrets)},
          {"studies", of_studies.size()},
          {"regret_by_study", mean(of_studies)}};
}

Json verdicts_json(const Verdicts& its) {
  return {{"called_safe", error_json(its.called_safe)},
          {"called_fitting", error_json(its.called_fitting)},
          {"not_called_safe", error_json(its.not_called_safe)},
          {"called_too_large", error_json(its.called_too_large)}};
}

Json figures_json(const Accuracy& a, std::optional<double> calibrated) {
  Json figures{{"family", a.study},
               {"runs", a.runs},
               {"timed", a.timed},
               {"median_error", error_json(a.median)},
               {"p90_error", error_json(a.p90)},
               {"bias", error_json(a.bias)},
               {"in_range", error_json(a.in_range)},
               {"sweeps", a.sweeps},
               {"regret", error_json(a.regret)},
               {"out_of_memory", a.out_of_memory},

               {"memory_error", error_json(a.memory)},
               {"large_collective_error", error_json(a.large_collectives)},
               {"small_collective_error", error_json(a.small_collectives)},
               {"error_after_five_runs", error_json(calibrated)}};
  figures.update(verdicts_json(a.verdicts));
  return figures;
}

Json summary_json(const Accuracy& all, std::optional<double> calibrated) {
  Json figures = figures_json(all, calibrated);
  figures.update({{"families", all.studies},
                  {"worst_family_error", error_json(all.worst_study)},
                  {"families_weighed_alike", verdicts_json(all.verdicts_by_study)}});
  return figures;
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
         {"fits", row.fits()},
         {"fit", name_of(row.fit)},
         {"memory_error",
          measured.peak_memory ? Json(row.memory / *measured.peak_memory - 1) : Json()}});
    if (row.phases[StepPhase::generation] == Seconds{}) continue;
    for (const StepPhase phase : all_of<StepPhase>())
      list.back()["phases"][std::string(name_of(phase))] = row.phases[phase].count();
  }
  return list;
}

void add_verdicts(Page& page, const Accuracy& all) {
  const auto add =
      [&](std::string_view label, const std::string& runs,
          std::array<std::pair<std::optional<double> Verdicts::*, const char*>, 2> shares) {
        const auto [first, second] = shares;
        if (!(all.verdicts.*first.first)) return;
        std::string text =
            fmt::format("Of {}, {} are {}, and {} {}", runs, error_cell(all.verdicts.*first.first),
                        first.second, error_cell(all.verdicts.*second.first), second.second);
        if (all.studies > 1)
          text += fmt::format(" ({} and {} with families weighed alike)",
                              error_cell(all.verdicts_by_study.*first.first),
                              error_cell(all.verdicts_by_study.*second.first));
        page.item(label, text + ".");
      };
  add("Fit", "the runs that finished",
      {{{&Verdicts::not_called_safe, "not called safe"},
        {&Verdicts::called_too_large, "are called too large"}}});
  add(all.verdicts.not_called_safe ? "" : "Fit", plural(all.out_of_memory, "out-of-memory run"),
      {{{&Verdicts::called_safe, "called safe"},
        {&Verdicts::called_fitting, "are called fitting"}}});
}

void add_overall(Page& page, const Accuracy& all, const MeasuredChecks& calibrated) {
  const std::string_view where = all.studies > 1 ? " in the median family" : "";
  if (all.median) {
    const bool has_worst = all.worst_study && all.studies > 1;
    page.item("Time", fmt::format("{} median error{}{}; {} inside the 80% range.",
                                  error_cell(all.median), where,
                                  has_worst ? ", and " + error_cell(all.worst_study) +
                                                  " in the worst of ten runs or more"
                                            : "",
                                  error_cell(all.in_range)));
  }
  for (const Json& row : after_runs_json(calibrated)) {
    page.item(
        "", fmt::format("{} after {}, with no study more than {:.1f} points worse.",
                        error_cell(row["error"].get<double>()), plural(row["runs"], "measured run"),
                        100 * std::max(row["most_worsened"].get<double>(), 0.0)));
  }
  if (const Json trials = trials_json(calibrated); !trials.is_null())
    page.item("Trial",
              fmt::format(
                  "The best of three plans is {} slower than the best of all, in the mean over {}.",
                  error_cell(trials["regret"].get<double>()), plural(trials["sweeps"], "sweep")));
  if (all.regret) {
    page.item("Regret",
              fmt::format("The plan ranked first is {} slower than the best, in the mean over {}.",
                          error_cell(all.regret), plural(all.sweeps, "sweep")));
  }
  if (all.memory)
    page.item("Memory",
              fmt::format("{} median error of the peak{}.", error_cell(all.memory), where));
  add_verdicts(page, all);
  if (all.large_collectives || all.small_collectives) {
    page.item("Network",
              fmt::format("Median error of collectives: {} from 16 MiB, {} below.",
                          error_cell(all.large_collectives), error_cell(all.small_collectives)));
  }
}

void add_kinds(Page& page, const std::vector<Accuracy>& kinds) {
  if (kinds.size() < 2) return;
  std::vector<Page::Row> rows{
      {"work", "families", "runs", "median", "worst", "in range", "regret", "memory"}};
  for (const Accuracy& a : kinds) {
    rows.push_back({a.study, exact_text(a.studies), exact_text(a.runs), error_cell(a.median),
                    error_cell(a.worst_study), error_cell(a.in_range), error_cell(a.regret),
                    error_cell(a.memory)});
  }
  page.table(rows, "lrrrrrrr");
  page.blank_line();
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

Json accuracy_json(const Validation& validation) {
  const AccuracyReport& report = validation.report;
  const MeasuredChecks& calibrated = validation.measuring;
  Json studies = Json::array();
  for (const Accuracy& study : report.studies)
    studies.push_back(figures_json(study, after_five(calibrated, &study.study)));
  Json overall = summary_json(report.overall, after_five(calibrated, nullptr));
  overall.update({{"most_worsened_by_five_runs", nullptr},
                  {"after_runs", after_runs_json(calibrated)},
                  {"trials", trials_json(calibrated)}});
  for (const Json& row : after_runs_json(calibrated)) {
    if (row["runs"] == 5) overall["most_worsened_by_five_runs"] = row["most_worsened"];
  }
  Json kinds = Json::array();
  for (const Accuracy& kind : report.kinds) kinds.push_back(summary_json(kind, std::nullopt));
  return {{"schema_version", kSchemaVersion},
          {"overall", overall},
          {"kinds", kinds},
          {"families", studies},
          {"logs", logged_steps_json(report.comparisons)},
          {"held_at_prior", validation.held_at_prior},
          {"worst", rows_json(worst_rows(report.comparisons))},
          {"runs", rows_json(report.comparisons)}};
}

std::string accuracy_text(const Validation& validation, TextStyle style) {
  const AccuracyReport& report = validation.report;
  const MeasuredChecks& calibrated = validation.measuring;
  Page page(style);
  page.paragraph(fmt::format("{}, {}.", plural(report.overall.runs, "run"), validation.method));
  page.blank_line();
  add_logged_steps(page, report.comparisons);
  add_overall(page, report.overall, calibrated);
  page.blank_line();
  add_kinds(page, report.kinds);
  std::vector<Page::Row> rows{{"family", "runs", "median", "p90", "bias", "regret", "wrong fit",
                               "memory", calibrated.empty() ? "" : "after 5"}};
  for (const Accuracy& a : report.studies) {
    if (!a.verdicts.called_fitting && !a.verdicts.called_too_large) continue;
    const double wrong = a.verdicts.called_fitting.value_or(0) * a.out_of_memory +
                         a.verdicts.called_too_large.value_or(0) * (a.runs - a.out_of_memory);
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
  if (!validation.held_at_prior.empty()) {
    page.blank_line();
    page.paragraph(
        fmt::format("These stay at their priors, since fewer than two studies tell of them: {}.",
                    fmt::join(validation.held_at_prior, ", ")));
  }
  return std::move(page).text();
}

}  // namespace rehearse
