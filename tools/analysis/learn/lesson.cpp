#include "tools/analysis/learn/lesson.hpp"

#include <cmath>
#include <limits>

namespace rehearse {
namespace {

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

void grade_wrong(GradedOption& graded, const Option* right, Criterion criterion, WorkUnit unit,
                 const Context& context) {
  const Option& option = graded.option;
  if (!option.result) {
    graded.loses_by = "cannot_run";
  } else if (criterion == Criterion::overflow) {
    graded.loses_by = "fits";
  } else if (!option.works()) {
    graded.loses_by = "overflow";
  } else if (right == nullptr ||
             (criterion == Criterion::cost &&
              (!option.result->price || *option.result->price > *right->result->price))) {
    graded.loses_by = "price";
  } else {
    graded.gap = gap_between(*right->result, *option.result, unit, context);
    graded.loses_by = name_of(graded.gap->behind.limit);
  }
}

}  // namespace

LessonRun run_lesson(const Lesson& lesson, const LessonScenarios& scenarios,
                     const Context& context) {
  LessonRun run{lesson, with_figures(lesson.question, scenarios.base), {}, {}};
  run.cluster = scenarios.base.cluster;
  for (std::size_t index = 0; index < lesson.choices.size(); ++index) {
    const Variant& choice = scenarios.choices[index];
    run.options.push_back(
        {option_of(choice, lesson.searches ? OpenKeys::fastest : OpenKeys::defaults, context),
         with_figures(lesson.choices[index].label, choice.scenario),
         {}});
  }
  std::vector<const Option*> options;
  for (const GradedOption& graded : run.options) options.push_back(&graded.option);
  const WorkUnit unit = common_unit(options);
  const auto score = [&](const Option* option) {
    return score_of(*option, lesson.criterion, unit);
  };
  const auto best = std::ranges::min_element(options, {}, score);
  const Option* right = std::isfinite(score(*best)) ? *best : nullptr;
  if (right != nullptr) run.right = best - options.begin();
  for (GradedOption& graded : run.options) {
    if (right == nullptr || score(&graded.option) > kFlipTie * score(right))
      grade_wrong(graded, right, lesson.criterion, unit, context);
  }
  return run;
}

}  // namespace rehearse
