#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/compare_report.hpp"

namespace rehearse {
namespace {

std::string price_reason(const Result& result, const Result& right) {
  if (!result.price) return "It has no known price.";
  const auto cost = [](const Result& its) {
    return its.whole_cost().value_or(*its.cost_per_step());
  };
  return fmt::format("It is {}: {} per step at {} per hour, against {} at {}.",
                     ratio_phrase(cost(result) / cost(right), "more expensive", "cheaper"),
                     time_text(result.step_time, 2), money_text(*result.price * kHour),
                     time_text(right.step_time, 2), money_text(*right.price * kHour));
}

std::string reason_for(const GradedOption& graded, const LessonRun& run) {
  const Option& option = graded.option;
  if (!option.result) return "It cannot run: " + option.obstacle->message + ".";
  const Result& result = *option.result;
  if (!option.works()) return "It does not fit. " + shortfall_sentence(result);
  if (graded.loses_by == "fits") return "It fits: " + memory_phrase(result) + ".";
  if (!run.right) return "It has no known price.";
  const Result& right = *run.options[*run.right].option.result;
  if (graded.loses_by == "price") return price_reason(result, right);
  if (!graded.gap) return fmt::format("{}: {}.", outcome_phrase(result), breakdown_phrase(result));
  const Gap& gap = *graded.gap;
  return fmt::format("It is {}, with {} more {} per step. It is held back by {}.",
                     ratio_phrase(1 + gap.total / right.step_time, "slower", "faster"),
                     time_text(gap.saved[gap.behind.category], 2),
                     category_phrase(gap.behind.category), limit_phrase(gap.behind, result));
}

}  // namespace

Json lessons_json(const std::vector<Lesson>& lessons) {
  Json list = Json::array();
  for (const Lesson& lesson : lessons)
    list.push_back({{"name", lesson.name}, {"title", lesson.title}});
  return {{"schema_version", kSchemaVersion}, {"lessons", list}};
}

std::string lessons_text(const std::vector<Lesson>& lessons, TextStyle style) {
  Page page(style);
  std::vector<Page::Row> rows{{"lesson", "question"}};
  for (const Lesson& lesson : lessons) rows.push_back({lesson.name, lesson.title});
  page.table(rows, "l~");
  page.blank_line();
  page.paragraph(fmt::format("Start with `rehearse learn {}`.", lessons.front().name));
  return std::move(page).text();
}

Json lesson_json(const LessonRun& run) {
  Json options = Json::array();
  for (const GradedOption& graded : run.options) {
    options.push_back(option_json(graded.option));
    options.back().update({{"label", graded.label},
                           {"loses_by", graded.loses_by.empty() ? Json() : Json(graded.loses_by)},
                           {"reason", reason_for(graded, run)}});
  }
  const Lesson& lesson = run.lesson;
  return {{"schema_version", kSchemaVersion},
          {"name", lesson.name},
          {"title", lesson.title},
          {"question", run.question},
          {"options", options},
          {"winner", run.right ? Json(run.options[*run.right].option.name()) : Json()},
          {"usual_winner", lesson.answer},
          {"takeaway", lesson.takeaway},
          {"assumption", lesson.assumption},
          {"flip", lesson.flip},
          {"flipped", run.is_flipped()}};
}

std::string question_text(const LessonRun& run, TextStyle style) {
  Page page(style);
  page.paragraph(run.question);
  page.blank_line();
  for (std::size_t index = 0; index < run.options.size(); ++index)
    page.item("  " + letter_for(index), run.options[index].label);
  page.blank_line();
  return std::move(page).text();
}

std::string answer_text(const LessonRun& run, std::optional<std::size_t> guess, TextStyle style) {
  Page page(style);
  const std::string mark = !guess                                 ? ""
                           : run.options[*guess].loses_by.empty() ? "Right. "
                                                                  : "Not so. ";
  std::vector<std::string> answers;
  for (std::size_t index = 0; index < run.options.size(); ++index) {
    if (run.options[index].loses_by.empty())
      answers.push_back(fmt::format("{}: {}", letter_for(index), run.options[index].label));
  }
  page.begin(Section::verdict);
  page.item("Answer", answers.empty() ? "None of them."
                                      : fmt::format("{}{}.", mark, fmt::join(answers, "; or ")));
  page.blank_line();
  std::vector<const Option*> options;
  std::vector<std::string> names;
  for (const GradedOption& graded : run.options) {
    options.push_back(&graded.option);
    names.push_back(graded.option.name());
  }
  page.begin(Section::table);
  add_options(page, options, names, true);
  page.blank_line();
  for (std::size_t index = 0; index < run.options.size(); ++index)
    page.item((run.options[index].loses_by.empty() ? "Yes, " : "Not ") + letter_for(index),
              reason_for(run.options[index], run));
  page.blank_line();
  const Lesson& lesson = run.lesson;
  page.begin(Section::notes);
  if (run.agrees()) {
    if (!lesson.takeaway.empty()) page.item("Lesson", lesson.takeaway);
    if (!lesson.assumption.empty()) page.item("Assumes", lesson.assumption);
    page.begin(Section::shell);
    if (!lesson.flip.empty())
      page.command("Try",
                   {"rehearse learn " + shell_word(lesson.path.empty() ? lesson.name : lesson.path),
                    "--set " + shell_word(lesson.flip)});
  } else if (!run.is_changed) {
    page.item("Note",
              "The simulation disagrees with the lesson's `answer` or `loses_by`, so its takeaway "
              "is left out.");
  } else if (run.keeps_answer()) {
    page.item(
        "Changed",
        "No other option clearly wins, but the lesson's reasons no longer hold. It assumes this: " +
            lesson.assumption);
  } else if (!run.is_flipped()) {
    page.item("Changed", "With your changes no option works, so none can win.");
  } else {
    page.item(
        "Flipped",
        fmt::format(
            "Without your changes the answer is {}.{}",
            letter_for(std::ranges::find(lesson.choices, lesson.answer, &Lesson::Choice::name) -
                       lesson.choices.begin()),
            lesson.assumption.empty() ? "" : " It assumes this: " + lesson.assumption));
  }
  return std::move(page).text();
}

}  // namespace rehearse
