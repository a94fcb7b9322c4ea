#include "tools/io/what_if/lesson_file.hpp"

#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/workload/model_facts.hpp"
#include "tools/io/document/document_writer.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/settings.hpp"
#include "tools/io/text/embedded_files.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kMostChoices = 26;

using Placeholder = std::string (*)(const Scenario&);

template <Count (*Figure)(const Cluster&)>
std::string of_cluster(const Scenario& its) {
  return its.cluster ? exact_text(Figure(*its.cluster)) : "any number of";
}

Count server_count(const Cluster& its) { return its.servers ? its.servers->nodes : 0; }

const std::map<std::string, Placeholder>& placeholders() {
  using Its = const Scenario&;
  static const std::map<std::string, Placeholder> kAll{
      {"model", [](Its its) { return its.workload->model.name; }},
      {"parameters",
       [](Its its) { return count_text(static_cast<double>(facts_of(*its.workload).parameters)); }},
      {"batch", [](Its its) { return exact_text(its.workload->global_batch); }},
      {"precision",
       [](Its its) {
         return std::string(name_of(its.workload->precision.value_or(Precision::bf16)));
       }},
      {"devices", of_cluster<device_count>},
      {"nodes", of_cluster<node_count>},
      {"servers", of_cluster<server_count>},
      {"accelerator",
       [](Its its) {
         return its.cluster ? accelerator_of(*its.cluster).name : std::string("device");
       }},
      {"tensor", [](Its its) { return exact_text(its.strategy.tensor.value_or(1)); }},
      {"pipeline", [](Its its) { return exact_text(its.strategy.pipeline.value_or(1)); }},
      {"micro_batch", [](Its its) { return exact_text(its.strategy.micro_batch.value_or(1)); }}};
  return kAll;
}

/// One word in braces must be a placeholder. Other braces are text.
std::string read_wording(const Node& node) {
  std::string text = read_text(node);
  for (std::size_t open = 0; (open = text.find('{', open)) != std::string::npos;) {
    const std::size_t close = text.find_first_of(" {}:,", ++open);
    if (close == std::string::npos || close == open || text[close] != '}') continue;
    const std::string word = text.substr(open, close - open);
    if (placeholders().contains(word)) continue;
    std::vector<std::string> known;
    for (const auto& each : placeholders()) known.push_back(each.first);
    Diagnostic unknown = unknown_name(node.at, word, "placeholder", known);
    unknown.replacement.clear();
    throw InputError(std::move(unknown));
  }
  return text;
}

Node read_changes(const Node& node) {
  if (!node.is_map() && node.kind != Node::Kind::null)
    fail(node.at, fmt::format("`{}` must be a map of scenario keys", node.key),
         "write it like `{cluster: {nodes: 4}}`");
  return node;
}

std::string read_flip(const Node& node) {
  std::string setting = read_text(node);
  if (setting.find('=') == std::string::npos || setting.starts_with('='))
    fail(node.at, fmt::format("`{}` is not KEY=VALUE", setting), "write it like `cluster.nodes=4`");
  return setting;
}

Lesson::Choice read_lesson_choice(const Node& node) {
  Lesson::Choice choice;
  Fields fields(node);
  fields.require("name", choice.name, read_text);
  choice.label = choice.name;
  fields.read("label", choice.label, read_wording);
  fields.read("loses_by", choice.loses_by, read_text);
  fields.read("set", choice.changes, read_changes);
  fields.finish();
  return choice;
}

Lesson::Setup read_setup(const Node& node) {
  Lesson::Setup setup{{}, {}, node.locate("set")};
  Fields fields(node);
  fields.require("label", setup.label, read_text);
  fields.read("set", setup.setting, read_flip);
  fields.finish();
  return setup;
}

void read_control(const Node& node, Lesson& lesson) {
  Fields fields(node);
  fields.require("label", lesson.control_label, read_text);
  fields.read("choices", lesson.setups, list_of(read_setup));
  fields.finish();
  const auto count = [&](const std::string& setting) {
    return std::ranges::count(lesson.setups, setting, &Lesson::Setup::setting);
  };
  if (!lesson.setups.empty() && !lesson.flip.empty() && (count("") != 1 || count(lesson.flip) != 1))
    fail(node.locate("choices"),
         "one choice has to leave the lesson as it is, and one has to be its `flip`",
         fmt::format("give one without `set`, and one with `set: {}`", lesson.flip));
}

/// The choices for which the setting makes no difference, since they set its key themselves.
std::vector<std::string> overruling(const Lesson& lesson, const Node& before, const Node& after) {
  std::vector<std::string> names;
  if (json_of(before) == json_of(after)) return names;
  for (const Lesson::Choice& choice : lesson.choices) {
    const auto changed = [&](Node document) {
      apply_changes(document, choice.changes);
      return nlohmann::json(json_of(document));
    };
    if (changed(before) == changed(after)) names.push_back(choice.name);
  }
  return names;
}

void check_choices(Lesson& lesson, const Node& document) {
  const Node& options = *document.find("options");
  if (lesson.choices.size() < 2 || lesson.choices.size() > kMostChoices)
    fail(options.key_at,
         fmt::format("the lesson has {}", plural(std::ssize(lesson.choices), "option")),
         fmt::format("give from 2 to {}", kMostChoices));
  std::vector<std::string> names;
  for (const Lesson::Choice& choice : lesson.choices) {
    if (std::ranges::count(names, choice.name) > 0)
      fail(options.children[names.size()].locate("name"),
           fmt::format("two options are named `{}`", choice.name), "rename one");
    names.push_back(choice.name);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(names, lesson.answer) == 0 && !normalised(name).empty() &&
        normalised(name) == normalised(lesson.answer))
      lesson.answer = name;
  }
  if (std::ranges::count(names, lesson.answer) == 0)
    throw InputError(unknown_name(document.find("answer")->at, lesson.answer, "option", names));
}

}  // namespace

Lesson read_lesson(const Node& document) {
  if (document.find("workload") != nullptr)
    fail(document.find("workload")->key_at, "this is a scenario, not a lesson",
         "put it under `base`, beside a `title`, a `question`, `options` and an `answer`");
  Lesson lesson;
  Fields fields(document);
  fields.require("title", lesson.title, read_text);
  lesson.name = lesson.title;
  fields.read("name", lesson.name, read_text);
  fields.require("question", lesson.question, read_wording);
  fields.require("base", lesson.base, read_changes);
  fields.require("options", lesson.choices, list_of(read_lesson_choice));
  fields.require("answer", lesson.answer, read_text);
  fields.read("takeaway", lesson.takeaway, read_text);
  fields.read("assumption", lesson.assumption, read_text);
  fields.read("flip", lesson.flip, read_flip);
  if (const Node* control = fields.find("control")) read_control(*control, lesson);
  fields.read("criterion", lesson.criterion, read_enum<Criterion>);
  fields.read("search", lesson.searches, read_flag);
  fields.finish();
  if (!lesson.control_label.empty() && lesson.flip.empty())
    fail(document.locate("control"),
         "a `control` is for finding the `flip`, and the lesson has none",
         "add one, as in `flip: cluster.nodes=4`");
  check_choices(lesson, document);
  lesson.flip_at = document.locate("flip");
  return lesson;
}

std::string with_figures(const std::string& text, const Scenario& scenario) {
  std::string filled = text;
  for (const auto& [name, figure] : placeholders()) {
    const std::string word = "{" + name + "}";
    if (text.find(word) != std::string::npos) boost::replace_all(filled, word, figure(scenario));
  }
  return filled;
}

LessonScenarios scenarios_of(const Lesson& lesson, const std::vector<Setting>& settings,
                             const Catalog& catalog) {
  Node base = lesson.base;
  std::vector<Diagnostic> warnings;
  for (const Setting& setting : settings) {
    const Node before = base;
    apply_setting(base, setting.text, setting.origin);
    const std::string key = setting.text.substr(0, setting.text.find('='));
    const std::vector<std::string> names = overruling(lesson, before, base);
    if (names.size() == lesson.choices.size())
      fail({}, fmt::format("every option sets `{}` itself, so this changes nothing", key),
           "change another key");
    if (!names.empty() && !lesson.flip.starts_with(key + "="))
      warnings.push_back(
          {{},
           fmt::format("`{}` stays as it was in {}, which the lesson sets up otherwise", key,
                       listed(names))});
  }
  LessonScenarios scenarios{read_scenario(base, catalog), {}, std::move(warnings)};
  if (!scenarios.base.workload)
    scenarios.base.refuse({"collective", "a lesson needs a `workload`", "leave `collective` out"});
  for (const Lesson::Choice& choice : lesson.choices) {
    VariantDocument variant{choice.name, base};
    apply_changes(variant.document, choice.changes);
    scenarios.choices.push_back(read_variant(std::move(variant), catalog));
  }
  return scenarios;
}

void check_flip(const Lesson& lesson, const Catalog& catalog) {
  const auto check = [&](const std::string& setting, const Location& at) {
    try {
      if (!setting.empty()) scenarios_of(lesson, {{setting, "flip"}}, catalog);
    } catch (const InputError& error) {
      const Diagnostic& first = error.diagnostics().front();
      fail(at, first.message, fix_of(first));
    }
  };
  check(lesson.flip, lesson.flip_at);
  for (const Lesson::Setup& setup : lesson.setups) check(setup.setting, setup.at);
}

std::vector<Lesson> built_in_lessons() {
  std::vector<Lesson> lessons;
  for (const auto& source : embedded_sources("lessons/"))
    lessons.push_back(read_lesson(parse_json(source)));
  return lessons;
}

}  // namespace rehearse
