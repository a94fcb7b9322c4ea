#include <algorithm>
#include <istream>
#include <ostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/analysis/predict/prediction.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/report/compare_report.hpp"
#include "tools/report/html/pages.hpp"

namespace rehearse {
namespace {

/// A file's option is named by its stem, or by its path where stems repeat.
std::vector<VariantDocument> variants_for(const Arguments& arguments) {
  const auto stem_of = [](const std::string& path) {
    return std::filesystem::path(path).stem().string();
  };
  std::vector<VariantDocument> variants;
  for (const std::string& path : arguments.files) {
    const bool repeats = std::ranges::count(arguments.files, stem_of(path), stem_of) > 1;
    for (VariantDocument& variant :
         variants_of(repeats ? path : stem_of(path), document_in(path), arguments.settings)) {
      if (std::ranges::count(variants, variant.name, &VariantDocument::name) > 0)
        variant.name += fmt::format(" ({})", variants.size() + 1);
      variants.push_back(std::move(variant));
    }
  }
  return arguments.files.empty() ? variants_of("", Node{}, arguments.settings) : variants;
}

const Lesson& lesson_named(const std::string& name, const std::vector<Lesson>& lessons) {
  std::vector<std::string> names;
  for (const Lesson& lesson : lessons) {
    if (normalised(lesson.name) == normalised(name)) return lesson;
    names.push_back(lesson.name);
  }
  throw InputError(
      unknown_name({std::make_shared<const Source>(Source{"learn", name}), 0, name.size()}, name,
                   "lesson", names));
}

/// Nothing for an empty line or the end of the input.
std::optional<std::size_t> ask(const LessonRun& run, const Console& console) {
  for (std::string line;;) {
    console.out << fmt::format("Your answer (a to {}, or Enter to see it): ",
                               letter_for(run.options.size() - 1))
                << std::flush;
    const bool answered = std::getline(*console.in, line) && !normalised(line).empty();
    console.out << '\n';
    if (!answered) return std::nullopt;
    for (std::size_t index = 0; index < run.options.size(); ++index) {
      if (normalised(line) == letter_for(index) ||
          normalised(line) == normalised(run.options[index].option.name()))
        return index;
    }
  }
}

}  // namespace

Status run_compare(const Arguments& arguments, const Console& console) {
  const Catalog catalog = catalog_for(arguments);
  const Coefficients coefficients = coefficients_for(arguments);
  const std::vector<VariantDocument> variants = variants_for(arguments);
  std::vector<Variation> variations;
  std::ranges::transform(arguments.variations, std::back_inserter(variations), read_variation);
  if (variants.size() < 2 && variations.empty()) {
    fail({}, "there is only one option to compare",
         "name a second file, add `--vary KEY=A,B`, or give the file `variants`");
  }
  Workers workers(arguments.threads);
  std::vector<Variant> options;
  for (VariantDocument& variant : varied(variants, variations))
    options.push_back(read_variant(std::move(variant), catalog));
  const Variation* curve = curve_of(variations);
  const WhatIf comparison = compare(options,
                                    {!arguments.as_given, !arguments.no_flips,
                                     curve != nullptr ? std::optional(*curve) : std::nullopt},
                                    {catalog, coefficients, workers});
  if (!arguments.html.empty())
    write_whole_file(arguments.html, comparison_html(comparison, coefficients));
  console.out << (arguments.json ? json_text(comparison_json(comparison), true)
                                 : comparison_text(comparison, {console.colour}));
  return comparison.winner ? Status::answered : Status::answer_is_no;
}

Status run_explain(const Arguments& arguments, const Console& console) {
  const Catalog catalog = catalog_for(arguments);
  const Coefficients coefficients = coefficients_for(arguments);
  Workers workers(arguments.threads);
  const Explanation explanation =
      explain(scenario_for(arguments, catalog), {catalog, coefficients, workers});
  if (!arguments.html.empty())
    write_whole_file(arguments.html, explanation_html(explanation, coefficients));
  console.out << (arguments.json ? json_text(explanation_json(explanation), true)
                                 : explanation_text(explanation,
                                                    trace_of(explanation.result.job, coefficients),
                                                    {console.colour}));
  return explanation.result.memory.fits() ? Status::answered : Status::answer_is_no;
}

Status run_learn(const Arguments& arguments, const Console& console) {
  const std::vector<Lesson> lessons = built_in_lessons();
  if (arguments.lesson.empty()) {
    if (!arguments.html.empty() || !arguments.settings.empty())
      fail({}, "`--html` and `--set` need a lesson", "`rehearse learn` lists them");
    console.out << (arguments.json ? json_text(lessons_json(lessons), true)
                                   : lessons_text(lessons, {console.colour}));
    return Status::answered;
  }
  const Catalog catalog = catalog_for(arguments);
  const Coefficients coefficients = coefficients_for(arguments);
  Workers workers(arguments.threads);
  const Lesson& lesson = lesson_named(arguments.lesson, lessons);
  const LessonRun run = run_lesson(lesson, scenarios_of(lesson, arguments.settings, catalog),
                                   {catalog, coefficients, workers});
  if (!arguments.html.empty()) write_whole_file(arguments.html, lesson_html(run, coefficients));
  if (arguments.json) {
    console.out << json_text(lesson_json(run), true);
    return Status::answered;
  }
  console.out << question_text(run, {console.colour});
  console.out << answer_text(run, console.in != nullptr ? ask(run, console) : std::nullopt,
                             {console.colour});
  return Status::answered;
}

}  // namespace rehearse
