#include "tools/arguments/batch_simulator.hpp"
#include "tools/cli/printing.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/report/response_report.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

constexpr std::size_t kLinesAtOnce = 256;

struct AnsweredLine {
  std::string text;
  Status status = Status::answered;
};

AnsweredLine answer_line(const Response& response, const Source& line) {
  if (response.errors.empty()) return {json_text(response_json(response), false)};
  std::string message;
  for (const Diagnostic& diagnostic : response.errors)
    message += (message.empty() ? "" : "\n") + headline(diagnostic) + "; " + fix_of(diagnostic);
  return {
      json_text({{"error", message}, {"line", line.first_line}, {"schema_version", kSchemaVersion}},
                false),
      response.status};
}

}  // namespace

Status run_batch(const Arguments& arguments, const Console& console) {
  const Host host = local_host(arguments.threads);
  const BatchSimulator batch(arguments, host);
  LineReader reader(*host.files, arguments.batch);
  Status worst = Status::answered;
  std::size_t bad_lines = 0;
  for (bool more = true; more && console.out;) {
    std::vector<std::shared_ptr<const Source>> lines;
    while (more && lines.size() < kLinesAtOnce) {
      lines.push_back(reader.next());
      more = lines.back() != nullptr;
    }
    std::vector<AnsweredLine> answers(lines.size() - (more ? 0 : 1));
    host.for_each(answers.size(), [&](std::size_t i) {
      answers[i] = answer_line(batch.simulate({{{}, lines[i]}}), *lines[i]);
    });
    for (const AnsweredLine& answer : answers) {
      console.out << answer.text;
      bad_lines += answer.status == Status::answered ? 0 : 1;
      worst = std::max(worst, answer.status);
    }
    console.out.flush();
  }
  if (bad_lines > 0)
    console.err << "error: " << bad_lines
                << " of the lines were bad; each has its `error` in the output\n";
  return worst;
}

}  // namespace rehearse
