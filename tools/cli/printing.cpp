#include "tools/cli/printing.hpp"

#include <chrono>

#include <fmt/format.h>

#include "tools/arguments/invocation.hpp"
#include "tools/report/compare_report.hpp"
#include "tools/report/launch_report.hpp"
#include "tools/report/response_report.hpp"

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

  void show(const Progress& counts) {
    const auto now = std::chrono::steady_clock::now();
    if (!console_.progress || now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    shown_ = true;
    // A line that wraps could not be rewritten, so the terminal cuts it.
    console_.err << "\r\x1b[?7l" << progress_sentence(counts) << "\x1b[K\x1b[?7h" << std::flush;
  }

 private:
  const Console& console_;
  std::chrono::steady_clock::time_point next_;
  bool shown_ = false;
};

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

void print_answer(const Response& response, const Arguments& arguments, const Console& console) {
  const Answer& answer = response.answer;
  const TextStyle style{console.colour, false, arguments.verbose};
  const bool is_file =
      std::holds_alternative<Export>(answer) || std::holds_alternative<Imported>(answer) ||
      std::holds_alternative<Drawing>(answer) || std::holds_alternative<StarterFile>(answer);
  const auto* lesson = std::get_if<LessonRun>(&answer);
  if (arguments.json) {
    console.out << json_text(response_json(response), true);
  } else if (lesson != nullptr && console.in != nullptr) {
    console.out << question_text(*lesson, style);
    console.out << answer_text(*lesson, ask(*lesson, console), style);
  } else if (!is_file || arguments.output.empty()) {
    console.out << response_text(response, style, arguments.output);
  }
  console.out.flush();
}

std::string remarks_on(const Answer& answer, const Arguments& arguments, const Console& console) {
  const std::string& output = arguments.output;
  if (const auto* exported = std::get_if<Export>(&answer)) return export_remarks(*exported, {});
  if (const auto* imported = std::get_if<Imported>(&answer)) {
    // On a terminal, the comments have just shown the same.
    return !arguments.json && (console.in == nullptr || !output.empty()) ? import_remarks(*imported)
                                                                         : "";
  }
  if (output.empty()) return {};
  if (const auto* check = std::get_if<SpecCheck>(&answer))
    return check->corrected ? "" : "There is no correction to write.\n";
  if (std::holds_alternative<StarterFile>(answer) && output != "-")
    return fmt::format("Wrote {0}. Edit it, and run `rehearse advise {0}`.\n", output);
  return {};
}

}  // namespace

Status run_and_print(const Arguments& arguments, const Console& console) {
  const auto files = std::make_shared<LocalFiles>();
  const Response response = [&] {
    Host host = local_host(arguments.threads, files);
    ProgressLine line(console);
    if (console.progress) host.on_progress = [&](const Progress& progress) { line.show(progress); };
    if (arguments.command == "fit" && console.progress)
      console.err << "Fitting, then fitting again without each family. This can take minutes.\n";
    return run_and_write(arguments, arguments.json ? Detail::json : Detail::text, host, *files);
  }();
  for (const Diagnostic& warning : response.warnings)
    console.err << render(warning, "warning") << '\n';
  if (!response.errors.empty()) {
    console.err << errors_text(response);
    return response.status;
  }
  print_answer(response, arguments, console);
  console.err << remarks_on(response.answer, arguments, console);
  return response.status;
}

}  // namespace rehearse
