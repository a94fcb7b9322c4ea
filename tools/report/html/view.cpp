#include "tools/report/html/view.hpp"

#include <cmath>

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/compare_report.hpp"
#include "tools/report/html/figures.hpp"
#include "tools/report/launch_report.hpp"
#include "tools/report/response_report.hpp"
#include "tools/report/trial_report.hpp"

namespace rehearse {
namespace {

/// Keys that a scenario hides behind the name of its machine, for the sliders.
Json machine_keys(const Cluster& cluster) {
  const Machine& machine = cluster.pools.front().machine;
  Json keys = Json::object();
  if (machine.nics)
    keys["cluster.machine.nics.bandwidth"] =
        fmt::format("{:.6g} Gbit/s", machine.nics->bandwidth / kGigabitPerSecond);
  if (machine.devices > 1)
    keys["cluster.machine.interconnect.bandwidth"] =
        fmt::format("{:.6g} GB/s", machine.interconnect.bandwidth / kGigabytePerSecond);
  return keys;
}

/// The same run, counted in each unit.
Json length_keys(const Workload& workload) {
  const auto steps = step_count(workload);
  if (!steps) return Json::object();
  const auto whole = [](double count) { return fmt::format("{:.0f}", std::ceil(count)); };
  const double samples = *steps * workload.global_batch;
  return {{"workload.steps", whole(*steps)},
          {"workload.samples", whole(samples)},
          {"workload.tokens", whole(samples * tokens_per_sample(workload))}};
}

/// Where the lesson's slider starts: the value in its `base`, or that of the machine named there.
Json lesson_keys(const LessonRun& run) {
  Json keys = run.cluster ? machine_keys(*run.cluster) : Json::object();
  const std::string key = run.lesson.flip.substr(0, run.lesson.flip.find('='));
  Json value = json_of(run.lesson.base);
  for (std::string_view rest = key; !rest.empty();) {
    const Json::json_pointer child = Json::json_pointer() / std::string(take_word(rest));
    value = value.is_structured() && value.contains(child) ? Json(value[child]) : Json();
  }
  if (value.is_string() || value.is_number())
    keys[key] = value.is_string() ? value : Json(value.dump());
  return keys;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library's null value cannot throw.
struct View {
  void add(Json figure) {
    if (!figure.is_null()) figures.push_back(std::move(figure));
  }

  void add_bars(const std::vector<Named>& results) {
    std::vector<Named> fitting = results;
    if (results.size() > 1)
      std::erase_if(fitting, [](const Named& named) { return !named.result->memory.fits(); });
    add(time_figure(fitting));
    add(memory_figure(results));
  }

  void add_bars(const std::vector<const Option*>& options) {
    std::vector<Named> results;
    for (std::size_t index = 0; index < options.size(); ++index) {
      if (options[index]->result)
        results.push_back(
            {letter_for(index) + ": " + options[index]->name(), &*options[index]->result});
    }
    add_bars(results);
  }

  std::string title;
  Json figures = Json::array();
  std::string details{};
  Json summary{};
  Json keys = Json::object();
  /// Absent for that of the command line.
  std::optional<std::string> text{};
};

View result_view(std::string title, const Result& result) {
  View view{std::move(title)};
  view.summary = summary_of(result);
  view.keys = machine_keys(*result.job.cluster);
  view.add(phases_figure(result));
  view.add_bars({{"", &result}});
  view.add(step_figure(result, ""));
  return view;
}

View advice_view(const AdviceOnScenario& answer) {
  const Advice& advice = answer.advice;
  View view{"How to train " + advice.scenario.workload->model.name};
  if (const Result* plan = advice.recommended()) view.add(phases_figure(*plan));
  view.add(frontier_figure(advice));
  if (advice.scaling) {
    Curve curve;
    for (const Result& plan : advice.scaling->points)
      curve.points.emplace_back(device_count(*plan.job.cluster), &plan);
    view.add(curve_figure(
        {curve}, accelerator_title(*advice.scaling->points.back().job.cluster) + " devices"));
  }
  const auto name = [&](const Result& plan) {
    return (advice.chose_hardware() ? hardware_cell(*plan.job.cluster) + ", " : "") +
           strategy_cell(plan.job);
  };
  std::vector<Named> plans;
  if (const Result* plan = advice.recommended()) {
    view.summary = summary_of(*plan);
    plans.push_back({"Recommended: " + name(*plan), plan});
  }
  for (const Alternative& other : advice.alternatives) {
    if (std::ranges::none_of(
            plans, [&](const Named& its) { return is_same_plan(other.plan, *its.result); }))
      plans.push_back({name(other.plan), &other.plan});
  }
  for (const Result& miss : advice.near_misses) plans.push_back({name(miss), &miss});
  // Steps on other hardware differ too much to share an axis.
  view.add(
      time_figure(advice.chose_hardware() && !plans.empty() ? std::vector{plans.front()} : plans));
  view.add(memory_figure(plans));
  if (!plans.empty())
    view.add(step_figure(*plans.front().result, advice.plans.empty() ? " of the nearest plan"
                                                                     : " of the recommended plan"));
  Page page(kAsBlocks);
  if (!advice.plans.empty()) add_ranked_plans(page, advice);
  add_rejections(page, advice, false);
  if (!plans.empty()) add_assumptions(page, plans.front().result->notes.assumptions());
  view.details = std::move(page).text();
  if (const Result* plan = advice.best_or_nearest()) view.keys = length_keys(*plan->job.workload);
  return view;
}

View comparison_view(const WhatIf& comparison) {
  View view{"Options compared"};
  for (const Flip& flip : comparison.flips.found) view.add(flip_figure(flip, comparison));
  if (comparison.curve) {
    std::vector<Curve> curves;
    for (const std::vector<const Option*>& series : series_of(comparison)) {
      curves.push_back({series.front()->variant.series, {}});
      for (const Option* point : series)
        curves.back().points.emplace_back(*point->variant.position, &*point->result);
    }
    const std::string& unit = comparison.curve->unit;
    view.add(curve_figure(curves, comparison.curve->key + (unit.empty() ? "" : ", in " + unit)));
  }
  std::vector<const Option*> options;
  for (const Option& option : comparison.options) options.push_back(&option);
  view.add_bars(options);
  for (const auto& index : {comparison.winner, comparison.runner_up}) {
    if (index) view.add(step_figure(*options[*index]->result, ": " + options[*index]->name()));
  }
  return view;
}

View lesson_view(const LessonRun& run) {
  View view{run.lesson.title};
  std::vector<const Option*> options;
  for (const GradedOption& graded : run.options) options.push_back(&graded.option);
  view.add_bars(options);
  for (std::size_t index = 0; index < options.size(); ++index) {
    if (options[index]->result)
      view.add(step_figure(*options[index]->result,
                           fmt::format(" of {}: {}", letter_for(index), run.options[index].label)));
  }
  view.keys = lesson_keys(run);
  view.text = answer_text(run, std::nullopt, kAsBlocks);
  return view;
}

View diagnosis_view(const Diagnosis& diagnosis) {
  View view{"Why a step takes " + time_text(diagnosis.step_time)};
  view.add(step_parts_figure(diagnosis));
  view.add(traced_step_figure(diagnosis));
  if (diagnosis.predicted) view.add(step_figure(*diagnosis.predicted, ", as it is predicted"));
  return view;
}

std::optional<View> view_of(const Answer& answer) {
  if (const auto* its = std::get_if<Simulation>(&answer)) {
    const Job& job = its->result.job;
    return result_view(
        fmt::format("{} on {}", job.workload->model.name, hardware_phrase(*job.cluster)),
        its->result);
  }
  if (const auto* its = std::get_if<Explanation>(&answer))
    return result_view("What limits " + its->result.job.workload->model.name, its->result);
  if (const auto* its = std::get_if<AdviceOnScenario>(&answer)) return advice_view(*its);
  if (const auto* its = std::get_if<WhatIf>(&answer)) return comparison_view(*its);
  if (const auto* its = std::get_if<LessonRun>(&answer)) return lesson_view(*its);
  if (const auto* its = std::get_if<Diagnosis>(&answer)) return diagnosis_view(*its);
  if (const auto* its = std::get_if<TrialRun>(&answer))
    return View{.title = "A trial", .text = trial_text(*its, "trial", kAsBlocks)};
  if (const auto* its = std::get_if<Export>(&answer))
    return View{.title = its->software,
                .summary = its->plan ? summary_of(*its->plan) : Json(),
                .text = export_remarks(*its, kAsBlocks)};
  if (std::holds_alternative<CollectiveSimulation>(answer)) return View{"A collective"};
  return std::nullopt;
}

}  // namespace

Json response_view(const Response& response) {
  std::optional<View> view = view_of(response.answer);
  if (!view) return {};
  const auto* lesson = std::get_if<LessonRun>(&response.answer);
  return {{"title", view->title},
          {"summary", view->summary},
          {"keys", view->keys},
          {"question", blocks_in(lesson != nullptr ? question_text(*lesson, kAsBlocks) : "")},
          {"text", blocks_in(view->text ? *view->text : response_text(response, kAsBlocks))},
          {"details", blocks_in(view->details)},
          {"figures", std::move(view->figures)}};
}

}  // namespace rehearse
