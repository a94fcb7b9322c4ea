#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/io/text/setting.hpp"
#include "tools/io/what_if/variants.hpp"

namespace rehearse {

/// What makes an option the right one.
enum class Criterion : std::uint8_t { time, cost, overflow };
constexpr auto names_of(Criterion /*tag*/) { return spelled("time", "cost", "overflow"); }

/// A file of `configs/lessons/`, or a teacher's own. docs/format.md explains its keys.
struct Lesson {
  struct Choice {
    std::string name;
    std::string label;
    /// What the takeaway says defeats it, if it says: a `Limit`, `price`, `overflow`, `fits` or
    /// `cannot_run`.
    std::string loses_by;
    Node changes;
  };

  /// One of the values between which a learner chooses, in search of the flip.
  struct Setup {
    std::string label;
    /// Empty for the lesson as it is.
    std::string setting;
    Location at;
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
  Location flip_at;
  /// The words for what the flip changes, and for its values where they are no numbers.
  std::string control_label;
  std::vector<Setup> setups;
  /// Of a teacher's own file.
  std::string path;
};

Lesson read_lesson(const Node& document);

/// The text with each placeholder, such as `{devices}`, replaced by the scenario's figure.
std::string with_figures(const std::string& text, const Scenario& scenario);

/// In the order in which they are best taken.
std::vector<Lesson> built_in_lessons();

/// The scenario that a lesson asks about, and one variant for each of its choices.
struct LessonScenarios {
  Scenario base;
  std::vector<Variant> choices;
  /// Of settings that some choices overrule.
  std::vector<Diagnostic> warnings{};
};

/// The settings go over the base, before each choice does. Throws for one that all of them
/// overrule.
LessonScenarios scenarios_of(const Lesson& lesson, const std::vector<Setting>& settings,
                             const Catalog& catalog);

/// Throws, at its place in the lesson, if the `flip` or a setting of the `control` cannot be read.
void check_flip(const Lesson& lesson, const Catalog& catalog);

}  // namespace rehearse
