#include "tools/io/what_if/lesson_file.hpp"

#include "tools/io/document/fields.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/text/embedded_files.hpp"

namespace rehearse {
namespace {

Node as_it_is(const Node& node) { return node; }

Lesson::Choice read_lesson_choice(const Node& node) {
  Lesson::Choice choice;
  Fields fields(node);
  fields.require("name", choice.name, read_text);
  fields.require("label", choice.label, read_text);
  fields.read("loses_by", choice.loses_by, read_text);
  fields.read("set", choice.changes, as_it_is);
  fields.finish();
  return choice;
}

Lesson read_lesson(const Node& document) {
  Lesson lesson;
  Fields fields(document);
  for (const auto& [key, text] : std::initializer_list<std::pair<const char*, std::string*>>{
           {"name", &lesson.name},
           {"title", &lesson.title},
           {"question", &lesson.question},
           {"answer", &lesson.answer},
           {"takeaway", &lesson.takeaway},
           {"assumption", &lesson.assumption},
           {"flip", &lesson.flip}})
    fields.require(key, *text, read_text);
  fields.read("criterion", lesson.criterion, read_enum<Criterion>);
  fields.read("search", lesson.searches, read_flag);
  fields.require("base", lesson.base, as_it_is);
  fields.require("options", lesson.choices, nonempty_list_of(read_lesson_choice));
  fields.finish();
  return lesson;
}

}  // namespace

LessonScenarios scenarios_of(const Lesson& lesson, const std::vector<Setting>& settings,
                             const Catalog& catalog) {
  Node base = lesson.base;
  for (const Setting& setting : settings) apply_setting(base, setting.text, setting.origin);
  LessonScenarios scenarios{read_scenario(base, catalog), {}};
  if (!scenarios.base.workload)
    scenarios.base.refuse({"collective", "a lesson needs a `workload`", "leave `collective` out"});
  for (const Lesson::Choice& choice : lesson.choices) {
    VariantDocument variant{choice.name, base};
    apply_changes(variant.document, choice.changes);
    scenarios.choices.push_back(read_variant(std::move(variant), catalog));
  }
  return scenarios;
}

std::vector<Lesson> built_in_lessons() {
  std::vector<Lesson> lessons;
  for (const auto& source : embedded_sources("lessons/"))
    lessons.push_back(read_lesson(parse_json(source)));
  return lessons;
}

}  // namespace rehearse
