#include <ostream>

#include <nlohmann/json.hpp>

#include "tools/analysis/predict/prediction.hpp"
#include "tools/cli/commands.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/io/workers.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kLinesAtOnce = 256;

struct Answer {
  std::string text;
  bool bad = false;
};

Answer answer_line(const std::shared_ptr<const Source>& line, const Arguments& arguments,
                   const Catalog& catalog, const Coefficients& coefficients) {
  try {
    const Scenario scenario = scenario_from(parse_document(line), arguments, catalog);
    Json result =
        scenario.collective
            ? collective_json(predict_collective(scenario, coefficients, !arguments.no_fold),
                              *scenario.cluster)
            : result_json(predict_training(scenario, coefficients, !arguments.no_fold));
    return {json_text(result, false)};
  } catch (const InputError& error) {
    std::string message;
    for (const Diagnostic& diagnostic : error.diagnostics()) {
      const std::string& meant = diagnostic.replacement;
      message += (message.empty() ? "" : "\n") + headline(diagnostic) + "; " +
                 (meant.empty() ? diagnostic.help : "did you mean `" + meant + "`?");
    }
    return {
        json_text(
            {{"error", message}, {"line", line->first_line}, {"schema_version", kSchemaVersion}},
            false),
        true};
  }
}

}  // namespace

Status run_batch(const Arguments& arguments, const Console& console) {
  const Catalog catalog = catalog_for(arguments);
  const Coefficients coefficients = coefficients_for(arguments);
  LineReader reader(arguments.batch);
  Workers workers(arguments.threads);
  std::size_t bad_lines = 0;
  for (bool more = true; more && console.out;) {
    std::vector<std::shared_ptr<const Source>> lines;
    while (more && lines.size() < kLinesAtOnce) {
      lines.push_back(reader.next());
      more = lines.back() != nullptr;
    }
    std::vector<Answer> answers(lines.size() - (more ? 0 : 1));
    workers.for_each(answers.size(), [&](std::size_t i) {
      answers[i] = answer_line(lines[i], arguments, catalog, coefficients);
    });
    for (const Answer& answer : answers) {
      console.out << answer.text;
      bad_lines += answer.bad ? 1 : 0;
    }
    console.out.flush();
  }
  if (bad_lines == 0) return Status::answered;
  console.err << "error: " << bad_lines
              << " of the lines were bad; each has its `error` in the output\n";
  return Status::bad_input;
}

}  // namespace rehearse
