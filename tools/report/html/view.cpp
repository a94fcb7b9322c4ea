#include "tools/report/html/view.hpp"

#include <sstream>

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/compare_report.hpp"
#include "tools/report/html/figures.hpp"
#include "tools/report/response_report.hpp"

namespace rehearse {
namespace {

constexpr TextStyle kAsBlocks{.blocks = true};

Json blocks_in(const std::string& lines) {
  Json blocks = Json::array();
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) blocks.push_back(Json::parse(line));
  return blocks;
}

/// The few figures of a plan that are read first.
Json summary_of(const Result& result) {
  const MemoryReport& memory = result.memory;
  Json tiles = Json::array();
  const auto add = [&](const char* label, const std::string& value, const std::string& note) {
    tiles.push_back({{"label", label}, {"value", value}, {"note", note}});
  };
  const auto add_time = [&](const char* label, Seconds time, int digits) {
    add(label, time_text(time, digits),
        !memory.fits() ? "if it did fit"
                       : fmt::format("likely {} to {}", time_text(result.range.low(time), 2),
                                     time_text(result.range.high(time), 2)));
  };
  if (result.whole_run) add_time("Whole run", result.whole_run->time(), 2);
  if (result.price) {
    const std::string hourly = money_text(*result.price * kHour);
    add("Cost", result.whole_run ? money_text(*result.whole_cost(), 2) : hourly,
        result.whole_run ? hourly + " per hour" : "per hour");
  }
  add_time("Step", result.step_time, 3);
  const bool host_overflows =
      !memory.fits() && memory.device.capacity && memory.held() <= *memory.device.capacity;
  add("Memory", memory_text(memory.held()),
      host_overflows
          ? "too big for the device or its host"
          : fmt::format(
                "{}{}",
                memory.device.capacity ? "of " + memory_text(*memory.device.capacity) + ": " : "",
                memory.fits() ? name_of(memory.fit()) : "too big"));
  tiles.back()["fit"] = name_of(memory.fit());
  return {{"hardware", hardware_phrase(*result.job.cluster)},
          {"strategy", fmt::format("{}, in {}", capitalised(strategy_phrase(result.job)),
                                   software_title(result))},
          {"tiles", tiles}};
}

/// Keys that a scenario hides behind the name of its machine, for the sliders.
Json machine_keys(const Result& result) {
  const Machine& machine = result.job.cluster->pools.front().machine;
  Json keys = Json::object();
  if (machine.nics)
    keys["cluster.machine.nics.bandwidth"] =
        fmt::format("{:.6g} Gbit/s", machine.nics->bandwidth / kGigabitPerSecond);
  if (machine.devices > 1)
    keys["cluster.machine.interconnect.bandwidth"] =
        fmt::format("{:.6g} GB/s", machine.interconnect.bandwidth / kGigabytePerSecond);
  return keys;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library's null value cannot throw.
struct View {
  void add(Json figure) {
    if (!figure.is_null()) figures.push_back(std::move(figure));
  }

  void add_bars(const std::vector<Named>& results) {
    for (const Named& named : results) keys.update(machine_keys(*named.result));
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
};

View result_view(std::string title, const Result& result) {
  View view{std::move(title)};
  view.summary = summary_of(result);
  view.add_bars({{"", &result}});
  view.add(step_figure(result, ""));
  return view;
}

View advice_view(const AdviceOnScenario& answer) {
  const Advice& advice = answer.advice;
  View view{"How to train " + advice.scenario.workload->model.name};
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
    if (!is_same_plan(other.plan, *plans.back().result))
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
  for (const Option* option : options) {
    if (option->result) view.add(step_figure(*option->result, ": " + option->name()));
  }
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
          {"text", blocks_in(lesson != nullptr ? answer_text(*lesson, std::nullopt, kAsBlocks)
                                               : response_text(response, kAsBlocks))},
          {"details", blocks_in(view->details)},
          {"figures", std::move(view->figures)}};
}

}  // namespace rehearse
