#include "tools/cli/commands.hpp"

#include <chrono>
#include <ostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/analysis/predict/prediction.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/io/text/words.hpp"
#include "tools/report/advice_report.hpp"
#include "tools/report/catalog_report.hpp"
#include "tools/report/html/pages.hpp"
#include "tools/report/model_report.hpp"

namespace rehearse {
namespace {

/// A line on the terminal that rewrites itself, and is gone when the work is done.
class ProgressLine {
 public:
  explicit ProgressLine(const Console& console) : console_(console) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_) console_.err << "\r\x1b[K" << std::flush;
  }

  void show(const SearchCounts& counts) {
    const auto now = std::chrono::steady_clock::now();
    if (!console_.progress || now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    shown_ = true;
    console_.err << fmt::format("\rSearching: {} candidates, {} simulated\x1b[K",
                                exact_text(counts.candidates), exact_text(counts.simulated))
                 << std::flush;
  }

 private:
  const Console& console_;
  std::chrono::steady_clock::time_point next_;
  bool shown_ = false;
};

/// A scenario around whatever `model` was given: a name, a config.json, its folder, or a scenario.
Node document_around_model(const std::string& subject, const Catalog& catalog) {
  std::error_code ignored;
  const bool is_file = subject == "-" || subject.ends_with(".yaml") || subject.ends_with(".yml") ||
                       (catalog.models.find(subject) == nullptr &&
                        std::filesystem::is_regular_file(subject, ignored));
  Node model{Node::Kind::scalar,
             subject,
             {std::make_shared<const Source>(Source{"model", subject}), 0, subject.size()}};
  if (is_file) {
    model = read_document(subject);
    if (model.find("workload") != nullptr) return model;
  }
  model.key = "model";
  model.key_at = model.at;
  const Node workload{Node::Kind::map, {}, model.at, {model}, "workload", model.at};
  return {Node::Kind::map, {}, model.at, {workload}};
}

}  // namespace

Status run_advise(const Arguments& arguments, const Console& console) {
  const Catalog catalog = catalog_for(arguments);
  const Coefficients coefficients = coefficients_for(arguments);
  const Scenario scenario = scenario_for(arguments, catalog);
  std::vector<Question> questions;
  for (const std::string& option : arguments.why_not)
    questions.push_back(read_question(option, scenario, catalog));
  const Advice advice = [&] {
    ProgressLine progress(console);
    Workers workers(arguments.threads);
    return advise(scenario,
                  {arguments.objective, arguments.top, arguments.exhaustive,
                   [&](const SearchCounts& counts) { progress.show(counts); }},
                  {catalog, coefficients, workers}, questions);
  }();
  if (!arguments.html.empty())
    write_whole_file(arguments.html, advice_html(advice, scenario, coefficients));
  console.out << (arguments.json ? json_text(advice_json(advice), true)
                                 : advice_text(advice, scenario, {console.colour}));
  return advice.plans.empty() ? Status::answer_is_no : Status::answered;
}

Status run_simulate(const Arguments& arguments, const Console& console) {
  if (!arguments.batch.empty()) return run_batch(arguments, console);
  const Coefficients coefficients = coefficients_for(arguments);
  const Scenario scenario = scenario_for(arguments, catalog_for(arguments));
  if (scenario.collective) {
    if (!arguments.html.empty() || !arguments.trace.empty())
      scenario.refuse(
          {"collective", "a lone collective has no step to draw", "drop `--html` and `--trace`"});
    const CollectiveResult result = predict_collective(scenario, coefficients, !arguments.no_fold);
    console.out << (arguments.json ? json_text(collective_json(result, *scenario.cluster), true)
                                   : collective_text(result, *scenario.collective,
                                                     *scenario.cluster, {console.colour}));
    return Status::answered;
  }
  const Result result = predict_training(scenario, coefficients, !arguments.no_fold);
  const auto remedies =
      result.memory.fits() ? std::vector<Remedy>{} : remedies_for(result.job, coefficients);
  if (!arguments.html.empty())
    write_whole_file(arguments.html, result_html(result, remedies, coefficients));
  if (!arguments.trace.empty()) {
    write_whole_file(
        arguments.trace,
        json_text(chrome_trace(trace_of(result.job, coefficients, !arguments.no_fold)), false));
  }
  if (arguments.json) {
    Json document = result_json(result);
    if (!result.memory.fits()) document["remedies"] = remedies_json(remedies);
    console.out << json_text(document, true);
  } else {
    const auto trace = result.job.strategy.pipeline > 1
                           ? std::optional(trace_of(result.job, coefficients))
                           : std::nullopt;
    console.out << result_text(result, remedies, {console.colour}, trace ? &*trace : nullptr);
  }
  return result.memory.fits() ? Status::answered : Status::answer_is_no;
}

Status run_model(const Arguments& arguments, const Console& console) {
  const Catalog catalog = catalog_for(arguments);
  const Scenario scenario =
      scenario_from(document_around_model(arguments.subject, catalog), arguments, catalog);
  const Coefficients coefficients = coefficients_for(arguments);
  console.out << (arguments.json ? json_text(model_json(scenario.workload, coefficients), true)
                                 : model_text(scenario.workload, coefficients, {console.colour}));
  return Status::answered;
}

Status run_catalog(const Arguments& arguments, const Console& console) {
  // Every command takes a profile, and none passes over a bad one.
  coefficients_for(arguments);
  const Catalog catalog = catalog_for(arguments);
  console.out << (arguments.json ? json_text(catalog_json(catalog, arguments.subject), true)
                                 : catalog_text(catalog, arguments.subject, {console.colour}));
  return Status::answered;
}

}  // namespace rehearse
