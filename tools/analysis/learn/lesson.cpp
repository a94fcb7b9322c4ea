#include "tools/analysis/learn/lesson.hpp"

#include <limits>

#include <fmt/format.h>

#include "models/words.hpp"

namespace rehearse {
namespace {

/// Fills in the figures of a scenario, so that a lesson's words hold none of their own.
std::string with_figures(const std::string& text, const Scenario& scenario) {
  if (!scenario.workload)
    scenario.refuse({"collective", "a lesson needs a `workload`", "leave `collective` out"});
  const Workload& workload = *scenario.workload;
  const Cluster* cluster = scenario.cluster.get();
  const auto of_cluster = [&](auto figure) {
    return cluster != nullptr ? exact_text(figure(*cluster)) : "any number of";
  };
  const StrategyRequest& strategy = scenario.strategy;
  return fmt::format(
      fmt::runtime(text), fmt::arg("model", workload.model.name),
      fmt::arg("parameters", count_text(static_cast<double>(facts_of(workload).parameters))),
      fmt::arg("batch", exact_text(workload.global_batch)),
      fmt::arg("precision", name_of(workload.precision.value_or(Precision::bf16))),
      fmt::arg("devices", of_cluster(device_count)), fmt::arg("nodes", of_cluster(node_count)),
      fmt::arg("accelerator", cluster != nullptr ? accelerator_of(*cluster).name : "device"),
      fmt::arg("servers",
               of_cluster([](const Cluster& its) { return its.servers ? its.servers->nodes : 0; })),
      fmt::arg("tensor", strategy.tensor.value_or(1)),
      fmt::arg("pipeline", strategy.pipeline.value_or(1)),
      fmt::arg("micro_batch", strategy.micro_batch.value_or(1)));
}

/// The least is best.
double score_of(const Option& option, Criterion criterion, WorkUnit unit) {
  constexpr double kOut = std::numeric_limits<double>::infinity();
  if (!option.result) return kOut;
  const Result& result = *option.result;
  if (criterion == Criterion::overflow) return option.works() ? kOut : 0;
  if (!option.works()) return kOut;
  if (criterion == Criterion::time) return unit_time(result, unit).count();
  if (!result.price) return kOut;
  return result.whole_cost().value_or(*result.cost_per_step() / work_of(result, unit)).count();
}

void mark_wrong(Marked& marked, const Option* right, Criterion criterion, WorkUnit unit,
                const Means& means) {
  const Option& option = marked.option;
  if (!option.result) {
    marked.loses_by = "cannot_run";
  } else if (criterion == Criterion::overflow) {
    marked.loses_by = "fits";
  } else if (!option.works()) {
    marked.loses_by = "overflow";
  } else if (right == nullptr ||
             (criterion == Criterion::cost &&
              (!option.result->price || *option.result->price > *right->result->price))) {
    marked.loses_by = "price";
  } else {
    marked.gap = gap_between(*right->result, *option.result, unit, means);
    marked.loses_by = name_of(marked.gap->behind.limit);
  }
}

}  // namespace

LessonRun run_lesson(const Lesson& lesson, const std::vector<std::string>& settings,
                     const Means& means) {
  Node base = lesson.base;
  for (const std::string& setting : settings) apply_setting(base, setting);
  LessonRun run{lesson, with_figures(lesson.question, read_scenario(base, means.catalog)), {}, {}};
  for (const Lesson::Choice& choice : lesson.choices) {
    Side side{choice.name, base};
    apply_changes(side.document, choice.changes);
    Option option = option_of(std::move(side), lesson.searches, means);
    std::string label = with_figures(choice.label, option.scenario);
    run.options.push_back({std::move(option), std::move(label), {}});
  }
  std::vector<const Option*> options;
  for (const Marked& marked : run.options) options.push_back(&marked.option);
  const WorkUnit unit = common_unit(options);
  const auto score = [&](const Option* option) {
    return score_of(*option, lesson.criterion, unit);
  };
  const auto best = std::ranges::min_element(options, {}, score);
  const Option* right = std::isfinite(score(*best)) ? *best : nullptr;
  if (right != nullptr) run.right = best - options.begin();
  for (Marked& marked : run.options) {
    if (right == nullptr || score(&marked.option) > kFlipTie * score(right))
      mark_wrong(marked, right, lesson.criterion, unit, means);
  }
  return run;
}

}  // namespace rehearse
