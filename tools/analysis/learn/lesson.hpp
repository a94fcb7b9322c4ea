#pragma once

#include "tools/analysis/compare/comparison.hpp"

namespace rehearse {

/// What makes an option the right one.
enum class Criterion : std::uint8_t { time, cost, overflow };
constexpr auto names_of(Criterion /*tag*/) { return spelled("time", "cost", "overflow"); }

/// A file of `configs/lessons/`. docs/architecture.md explains its keys.
struct Lesson {
  struct Choice {
    std::string name;
    std::string label;
    /// What the takeaway says defeats it: a `Limit`, `price`, `overflow`, `fits` or `cannot_run`.
    std::string loses_by;
    Node changes;
  };

  std::string name;
  std::string title;
  std::string question;
  Criterion criterion = Criterion::time;
  bool searches = false;
  Node base;
  std::vector<Choice> choices;
  /// The words, and the choice that they hold to be right.
  std::string answer;
  std::string takeaway;
  std::string assumption;
  /// A setting under which the answer is another.
  std::string flip;
};

/// In the order in which they are best taken.
std::vector<Lesson> built_in_lessons();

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

  /// Whether the lesson's words hold for this run.
  [[nodiscard]] bool agrees() const {
    return std::ranges::equal(options, lesson.choices, {}, &GradedOption::loses_by,
                              &Lesson::Choice::loses_by);
  }
  [[nodiscard]] bool keeps_answer() const {
    return std::ranges::any_of(options, [&](const GradedOption& graded) {
      return graded.option.name() == lesson.answer && graded.loses_by.empty();
    });
  }
};

/// The settings go over the base, before each choice does.
LessonRun run_lesson(const Lesson& lesson, const std::vector<std::string>& settings,
                     const Context& context);

}  // namespace rehearse
