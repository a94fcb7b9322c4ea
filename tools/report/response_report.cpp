#include "tools/report/response_report.hpp"

#include <fmt/format.h>

#include "tools/io/phrases.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/accuracy_report.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/calibration_report.hpp"
#include "tools/report/catalog_report.hpp"
#include "tools/report/change_report.hpp"
#include "tools/report/compare_report.hpp"
#include "tools/report/diagnosis_report.hpp"
#include "tools/report/drawing/cluster_svg.hpp"
#include "tools/report/explain_report.hpp"
#include "tools/report/launch_report.hpp"
#include "tools/report/model_report.hpp"
#include "tools/report/result_report.hpp"
#include "tools/report/trial_report.hpp"

namespace rehearse {
namespace {

struct AsJson {
  Json operator()(const Simulation& its) const {
    Json document = result_json(its.result);
    if (!its.result.memory.fits()) document["remedies"] = remedies_json(its.remedies);
    if (its.changes) document["changes"] = *its.changes;
    return document;
  }
  Json operator()(const CollectiveSimulation& its) const {
    return collective_json(its.result, *its.scenario.cluster);
  }
  Json operator()(const AdviceOnScenario& its) const {
    Json document = advice_json(its.advice);
    document["trial"] = its.trial ? trial_cost_json(*its.trial) : Json();
    return document;
  }
  Json operator()(const TrialRun& its) const { return trial_json(its); }
  Json operator()(const Diagnosis& its) const { return diagnosis_json(its); }
  Json operator()(const Drawing& its) const {
    return {{"schema_version", kSchemaVersion},
            {"svg", cluster_svg(*its.cluster, its.result ? &*its.result : nullptr).text},
            {"result", its.result ? result_json(*its.result) : Json()}};
  }
  Json operator()(const WhatIf& its) const { return comparison_json(its); }
  Json operator()(const Explanation& its) const { return explanation_json(its); }
  Json operator()(const std::vector<Lesson>& its) const { return lessons_json(its); }
  Json operator()(const LessonRun& its) const { return lesson_json(its); }
  Json operator()(const SpecCheck& its) const { return check_json(its); }
  Json operator()(const Export& its) const { return export_json(its); }
  Json operator()(const Imported& its) const { return import_json(its); }
  Json operator()(const ModelSummary& its) const { return model_json(its); }
  Json operator()(const CatalogListing& its) const {
    return catalog_json(its.environment->catalog, its.section);
  }
  Json operator()(const Validation& its) const { return accuracy_json(its); }
  Json operator()(const CalibrationOnRuns& its) const {
    return calibration_json(its.calibration, its.base);
  }
  Json operator()(const ScenarioSchema& its) const { return its.schema; }
  Json operator()(const StarterFile& /*its*/) const { return {}; }
  Json operator()(const Loaded& /*its*/) const { return {}; }
  Json operator()(std::monostate /*nothing*/) const { return {}; }
};

struct AsText {
  TextStyle style;
  const std::string& output;

  std::string operator()(const Simulation& its) const {
    Page page(style);
    if (its.changes && !its.changes->empty()) {
      page.begin(Section::changes);
      add_change(page, "Changed",
                 "The plan cannot run as given. This is the nearest that can, with " +
                     listed(*its.changes) + ".",
                 {*its.changes, its.result,
                  "The nearest plan that can run: " + outcome_phrase(its.result)});
      page.blank_line();
    }
    return std::move(page).text() + result_text(its.result, its.remedies, style);
  }
  std::string operator()(const CollectiveSimulation& its) const {
    return collective_text(its.result, *its.scenario.collective, *its.scenario.cluster, style);
  }
  std::string operator()(const AdviceOnScenario& its) const { return advice_text(its, style); }
  std::string operator()(const WhatIf& its) const { return comparison_text(its, style); }
  std::string operator()(const Explanation& its) const { return explanation_text(its, style); }
  std::string operator()(const std::vector<Lesson>& its) const { return lessons_text(its, style); }
  std::string operator()(const LessonRun& its) const {
    return question_text(its, style) + answer_text(its, std::nullopt, style);
  }
  std::string operator()(const SpecCheck& its) const { return check_text(its, style); }
  std::string operator()(const Drawing& its) const {
    return cluster_svg(*its.cluster, its.result ? &*its.result : nullptr).text;
  }
  std::string operator()(const Export& its) const { return its.text; }
  std::string operator()(const TrialRun& its) const { return trial_text(its, output, style); }
  std::string operator()(const Diagnosis& its) const { return diagnosis_text(its, style); }
  std::string operator()(const Imported& its) const { return import_text(its); }
  std::string operator()(const ModelSummary& its) const { return model_text(its, style); }
  std::string operator()(const CatalogListing& its) const {
    return catalog_text(its.environment->catalog, its.section, style);
  }
  std::string operator()(const Validation& its) const { return accuracy_text(its, style); }
  std::string operator()(const CalibrationOnRuns& its) const {
    return calibration_text(its.calibration, its.base, output, style);
  }
  std::string operator()(const ScenarioSchema& its) const { return json_text(its.schema, true); }
  std::string operator()(const StarterFile& its) const { return its.text; }
  std::string operator()(const Loaded& /*its*/) const { return {}; }
  std::string operator()(std::monostate /*nothing*/) const { return {}; }
};

Json diagnostics_json(const std::vector<Diagnostic>& diagnostics, std::string_view severity) {
  Json list = Json::array();
  for (const Diagnostic& its : diagnostics) {
    list.push_back({{"file", its.at.source ? its.at.source->name : ""},
                    {"line", line_of(its.at)},
                    {"column", column_of(its.at)},
                    {"cause", its.message},
                    {"fix", fix_of(its)},
                    {"text", render(its, severity)}});
  }
  return list;
}

}  // namespace

Json response_json(const Response& response) { return std::visit(AsJson{}, response.answer); }

std::string response_text(const Response& response, TextStyle style, const std::string& output) {
  return std::visit(AsText{style, output}, response.answer);
}

std::string progress_sentence(const Progress& progress) {
  if (progress.candidates == 0 && progress.to_read > Bytes{}) {
    constexpr std::size_t kBarWidth = 30;
    const double share = std::min(1.0, progress.read / progress.to_read);
    return fmt::format("Reading traces: [{:<{}}] {} of {}", bar(share, kBarWidth), kBarWidth,
                       percent_text(share), size_text(progress.to_read));
  }
  std::string line = fmt::format("Searching: {} plans", exact_text(progress.candidates));
  if (const Job* best = progress.best.job)
    line += fmt::format("; best so far {} per step on {}, {}", time_text(progress.best.step_time),
                        hardware_cell(*best->cluster), strategy_cell(*best));
  return line;
}

Json outcome_json(const Response& response) {
  return {{"status", static_cast<int>(response.status)},
          {"errors", diagnostics_json(response.errors, "error")},
          {"warnings", diagnostics_json(response.warnings, "warning")}};
}

std::string response_remarks(const Response& response) {
  const auto* exported = std::get_if<Export>(&response.answer);
  return exported != nullptr ? export_remarks(*exported, {}) : "";
}

std::string errors_text(const Response& response) { return InputError(response.errors).what(); }

}  // namespace rehearse
