#include <algorithm>

#include <fmt/format.h>

#include "tools/api/commands.hpp"
#include "tools/io/document/fields.hpp"
#include "tools/io/document/quantities.hpp"
#include "tools/io/inputs.hpp"

namespace rehearse {
namespace {

/// A file's option is named by its stem, or by its path where stems repeat.
std::vector<VariantDocument> variants_for(const CompareRequest& request, const Call& call) {
  if (request.files.empty()) return variants_of(call.files(), "", Node{}, request.settings);
  const auto path_of = [](const InputFile& file) {
    return file.text ? file.text->name : file.path;
  };
  const auto stem_of = [&](const InputFile& file) {
    return std::filesystem::path(path_of(file)).stem().string();
  };
  std::vector<VariantDocument> variants;
  for (const InputFile& file : request.files) {
    const bool repeats = std::ranges::count(request.files, stem_of(file), stem_of) > 1;
    for (VariantDocument& variant :
         variants_of(call.files(), repeats ? path_of(file) : stem_of(file),
                     document_in(call.source(file)), request.settings)) {
      if (std::ranges::count(variants, variant.name, &VariantDocument::name) > 0)
        variant.name += fmt::format(" ({})", variants.size() + 1);
      variants.push_back(std::move(variant));
    }
  }
  return variants;
}

/// The options with the workload and the strategy of another scenario.
CompareOptions::Work work_of(const std::string& text, std::vector<VariantDocument> options,
                             const Call& call) {
  const std::size_t colon = text.rfind(':');
  const bool has_weight =
      colon != std::string::npos && call.files().kind_of(text) == Files::Kind::missing;
  const std::string path = has_weight ? text.substr(0, colon) : text;
  CompareOptions::Work work{
      std::filesystem::path(path).stem().string(),
      has_weight ? read_number(flag_value("--workload", text.substr(colon + 1)), 1e-9, 1e9) : 1};
  const Node scenario = read_document(call.files(), path);
  Fields fields(scenario);
  if (fields.find("workload") == nullptr)
    fail(scenario.at, "this file has no `workload`",
         "give `--workload` a scenario; its `cluster` is not used");
  for (VariantDocument& option : options) {
    for (const char* key : {"workload", "strategy"}) {
      std::erase_if(option.document.children,
                    [&](const Node& its) { return normalised(its.key) == key; });
      if (const Node* own = fields.find(key)) option.document.children.push_back(*own);
    }
    work.variants.push_back(read_variant(std::move(option), call.catalog()));
  }
  return work;
}

Lesson lesson_named(const std::string& name, const std::vector<Lesson>& lessons,
                    const Files& files) {
  std::vector<std::string> names;
  for (const Lesson& lesson : lessons) {
    if (normalised(lesson.name) == normalised(name)) return lesson;
    names.push_back(lesson.name);
  }
  if (name == "-" || name.find_first_of("./") != std::string::npos ||
      files.kind_of(name) == Files::Kind::file) {
    Lesson own = read_lesson(read_document(files, name));
    own.path = name;
    return own;
  }
  throw InputError(
      unknown_name({std::make_shared<const Source>(Source{"learn", name}), 0, name.size()}, name,
                   "lesson", names));
}

}  // namespace

Response respond(const CompareRequest& request, const Call& call) {
  const std::vector<VariantDocument> documents = variants_for(request, call);
  std::vector<Variation> variations;
  std::ranges::transform(request.variations, std::back_inserter(variations), read_variation);
  if (documents.size() < 2 && variations.empty()) {
    fail({}, "there is only one option to compare",
         "name a second file, add `--vary KEY=A,B`, or give the file `variants`");
  }
  const std::vector<VariantDocument> options = varied(documents, variations);
  CompareOptions how{request.searches, request.finds_flips, call.detail == Detail::html};
  how.owned = request.owned;
  if (!request.budget.empty()) how.budget = read_money(flag_value("--budget", request.budget));
  for (const std::string& its : request.workloads) how.mix.push_back(work_of(its, options, call));
  std::vector<Variant> variants;
  if (how.mix.empty()) {
    for (const VariantDocument& its : options)
      variants.push_back(read_variant(its, call.catalog()));
  } else {
    variants = std::exchange(how.mix.front().variants, {});
  }
  if (const Variation* curve = curve_of(variations)) how.curve = *curve;

  WhatIf comparison = compare(variants, how, call.context());
  for (const auto& index : {comparison.winner, comparison.runner_up}) {
    if (index) call.trace(*comparison.options[*index].result);
  }
  const Status status = yes_or_no(comparison.winner.has_value());
  return {status, std::move(comparison)};
}

Response respond(const LearnRequest& request, const Call& call) {
  const std::vector<Lesson> lessons = built_in_lessons();
  if (request.lesson.empty()) {
    if (call.detail == Detail::html || !request.settings.empty())
      fail({}, "`--html` and `--set` need a lesson", "`rehearse learn` lists them");
    return {Status::answered, lessons};
  }
  const Lesson lesson = lesson_named(request.lesson, lessons, call.files());
  const LessonScenarios scenarios = scenarios_of(lesson, request.settings, call.catalog());
  if (!lesson.path.empty() && request.settings.empty()) check_flip(lesson, call.catalog());
  std::ranges::copy(scenarios.warnings, std::back_inserter(call.warnings));
  LessonRun run = run_lesson(lesson, scenarios, call.context());
  for (GradedOption& graded : run.options) {
    if (graded.option.works() && lesson.criterion != Criterion::overflow)
      call.trace(*graded.option.result);
  }
  if (request.settings.empty() && !run.keeps_answer())
    call.warnings.push_back(
        {{},
         fmt::format(
             "the lesson's `answer` is `{}`, but that option does not win in the simulation",
             lesson.answer),
         "change the `answer`, or the scenario under `base`"});
  run.is_changed = !request.settings.empty();
  return {Status::answered, std::move(run)};
}

}  // namespace rehearse
