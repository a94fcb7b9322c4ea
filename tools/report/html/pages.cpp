#include "tools/report/html/pages.hpp"

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/report/accuracy_report.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/compare_report.hpp"
#include "tools/report/explain_report.hpp"
#include "tools/report/html/figures.hpp"

namespace rehearse {
namespace {

constexpr TextStyle kAsHtml{false, true, true};

constexpr std::string_view kStyle = R"(
body{font:15px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:820px;margin:auto;padding:16px;overflow-wrap:anywhere}
h1{font-size:1.6em;margin:.4em 0}h2{font-size:1.15em;margin:0 0 .5em}
p,dl{margin:.35em 0}hr{border:0;margin:1em 0}
dl{display:flex;gap:12px}dt{flex:0 0 7.5em;font-weight:600}dd{margin:0;min-width:0}
code{font:.92em ui-monospace,monospace;background:#f1f1f1;padding:0 3px;border-radius:3px}
.wide{overflow-x:auto}
table{border-collapse:collapse;font-variant-numeric:tabular-nums;white-space:nowrap}
th,td{padding:3px 12px 3px 0;text-align:left}th{border-bottom:1px solid #999}.r{text-align:right}
td i{display:inline-block;height:.75em;background:#6699cc}
figure{margin:2em 0}figcaption,footer{color:#555;font-size:.9em}
svg{display:block;width:100%;min-width:640px;font-size:12px}text{fill:#222;pointer-events:none}
svg :is(rect,circle,polyline):has(title):hover{opacity:.7}
@media(max-width:600px){table{white-space:normal;font-size:.85em;overflow-wrap:normal}td:has(i){display:none}th,td{padding-right:7px}}
summary{cursor:pointer;font-weight:600;margin:.6em 0}
)";

std::string figures_of(const Result& result, const std::string& of = "") {
  if (!result.trace) return {};
  const StepTrace& trace = *result.trace;
  return timeline_figure(trace, of) + topology_figure(result.job, trace, of);
}

std::string bars_of(const std::vector<Named>& results) {
  std::vector<Named> fitting = results;
  if (results.size() > 1)
    std::erase_if(fitting, [](const Named& named) { return !named.result->memory.fits(); });
  return time_figure(fitting) + memory_figure(results);
}

std::string bars_of(const std::vector<const Option*>& options) {
  std::vector<Named> results;
  for (std::size_t index = 0; index < options.size(); ++index) {
    if (options[index]->result)
      results.push_back(
          {letter_for(index) + ": " + options[index]->name(), &*options[index]->result});
  }
  return bars_of(results);
}

std::string html_page(std::string_view title, const std::string& body) {
  return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width,initial-scale=1">
<title>{0}</title><style>{1}</style></head>
<body><h1>{0}</h1>
{2}<footer>Simulated by rehearse. Hover over a figure for its values.</footer></body></html>
)",
                     escaped(title), kStyle, body);
}

std::string result_html(const Result& result, const std::vector<Remedy>& remedies) {
  return html_page(
      fmt::format("{} on {}", result.job.workload->model.name,
                  hardware_phrase(*result.job.cluster)),
      result_text(result, remedies, kAsHtml) + bars_of({{"", &result}}) + figures_of(result));
}

std::string advice_html(const AdviceOnScenario& answer) {
  const Advice& advice = answer.advice;
  std::string body = advice_text(answer, kAsHtml) + frontier_figure(advice);
  if (advice.scaling) {
    Curve curve;
    for (const Result& plan : advice.scaling->points)
      curve.points.emplace_back(device_count(*plan.job.cluster), &plan);
    body += curve_figure(
        {curve}, accelerator_title(*advice.scaling->points.back().job.cluster) + " devices");
  }
  std::vector<Named> plans;
  if (advice.launch.plan) plans.push_back({"Recommended", &*advice.launch.plan});
  const std::size_t leading = plans.size();
  for (const Result& plan : advice.plans.empty() ? advice.near_misses : advice.plans) {
    plans.push_back({fmt::format("{}: {}", plans.size() - leading + 1,
                                 advice.chose_hardware ? hardware_cell(*plan.job.cluster) + ", " +
                                                             machine_cell(*plan.job.cluster)
                                                       : strategy_cell(plan.job)),
                     &plan});
  }
  body += bars_of(plans);
  if (!plans.empty())
    body += figures_of(*plans.front().result, leading > 0 ? ": the recommended plan" : ": plan 1");
  return html_page("How to train " + answer.scenario.workload->model.name, body);
}

std::string explanation_html(const Explanation& explanation) {
  const Result& result = explanation.result;
  return html_page(
      "What limits " + result.job.workload->model.name,
      explanation_text(explanation, kAsHtml) + bars_of({{"", &result}}) + figures_of(result));
}

std::string comparison_html(const WhatIf& comparison) {
  std::string body = comparison_text(comparison, kAsHtml);
  if (comparison.curve) {
    std::vector<Curve> curves;
    for (const std::vector<const Option*>& series : series_of(comparison)) {
      curves.push_back({series.front()->variant.series, {}});
      for (const Option* point : series)
        curves.back().points.emplace_back(*point->variant.position, &*point->result);
    }
    const std::string& unit = comparison.curve->unit;
    body += curve_figure(curves, comparison.curve->key + (unit.empty() ? "" : ", in " + unit));
  }
  std::vector<const Option*> options;
  for (const Option& option : comparison.options) options.push_back(&option);
  body += bars_of(options);
  for (const auto& index : {comparison.winner, comparison.runner_up}) {
    if (index) body += figures_of(*options[*index]->result, ": " + options[*index]->name());
  }
  return html_page("Options compared", body);
}

std::string lesson_html(const LessonRun& run) {
  std::vector<const Option*> options;
  std::string figures;
  for (const GradedOption& graded : run.options) {
    options.push_back(&graded.option);
    if (graded.option.works() && run.lesson.criterion != Criterion::overflow)
      figures += figures_of(*graded.option.result, ": " + graded.option.name());
  }
  return html_page(run.lesson.title, question_text(run, kAsHtml) +
                                         "<details><summary>Show the answer</summary>\n" +
                                         answer_text(run, std::nullopt, kAsHtml) +
                                         bars_of(options) + figures + "</details>\n");
}

}  // namespace

std::string response_html(const Response& response) {
  const Answer& answer = response.answer;
  if (const auto* its = std::get_if<Simulation>(&answer))
    return result_html(its->result, its->remedies);
  if (const auto* its = std::get_if<AdviceOnScenario>(&answer)) return advice_html(*its);
  if (const auto* its = std::get_if<Explanation>(&answer)) return explanation_html(*its);
  if (const auto* its = std::get_if<WhatIf>(&answer)) return comparison_html(*its);
  if (const auto* its = std::get_if<LessonRun>(&answer)) return lesson_html(*its);
  if (const auto* its = std::get_if<Validation>(&answer))
    return html_page("Predictions against measured runs",
                     "<div class=\"wide\">" + accuracy_plot(its->report, its->method) + "</div>");
  return {};
}

}  // namespace rehearse
