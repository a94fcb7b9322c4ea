#pragma once

#include "tools/analysis/compare/comparison.hpp"
#include "tools/io/what_if/lesson_file.hpp"

namespace rehearse {

struct GradedOption {
  Option option;
  /// With its figures filled in.
  std::string label;
  /// Empty for a right one, else as in `Choice::loses_by`.
  std::string loses_by;
  /// Where it runs, but slower.
  std::optional<Gap> gap{};
};

struct LessonRun {
  Lesson lesson;
  std::string question;
  std::vector<GradedOption> options;
  /// The best; others may be as right.
  std::optional<std::size_t> right;
  /// By the learner's settings.
  bool is_changed = false;
  /// Of the `base`, if it has one.
  std::shared_ptr<const Cluster> cluster{};

  /// Where the question is which option overflows, "none" is an answer too.
  [[nodiscard]] bool is_flipped() const {
    return is_changed && !keeps_answer() &&
           (right || (lesson.criterion == Criterion::overflow &&
                      std::ranges::all_of(
                          options, [](const GradedOption& its) { return its.option.works(); })));
  }

  /// Whether the lesson's words hold for this run.
  [[nodiscard]] bool agrees() const {
    return keeps_answer() &&
           std::ranges::equal(options, lesson.choices,
                              [](const GradedOption& graded, const Lesson::Choice& choice) {
                                return choice.loses_by.empty() ||
                                       choice.loses_by == graded.loses_by;
                              });
  }
  [[nodiscard]] bool keeps_answer() const {
    return std::ranges::any_of(options, [&](const GradedOption& graded) {
      return graded.option.name() == lesson.answer && graded.loses_by.empty();
    });
  }
};

LessonRun run_lesson(const Lesson& lesson, const LessonScenarios& scenarios,
                     const Context& context);

}  // namespace rehearse
