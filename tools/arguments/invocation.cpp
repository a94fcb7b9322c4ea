#include "tools/arguments/invocation.hpp"

#include "tools/api/run.hpp"
#include "tools/arguments/output_file.hpp"
#include "tools/arguments/requests.hpp"
#include "tools/io/profile.hpp"
#include "tools/report/accuracy_report.hpp"
#include "tools/report/html/pages.hpp"
#include "tools/report/response_report.hpp"
#include "tools/report/result_report.hpp"

namespace rehearse {
namespace {

/// The text for `--output`, if the answer has any.
std::string output_text(const Response& response) {
  const Answer& answer = response.answer;
  if (const auto* check = std::get_if<SpecCheck>(&answer)) return check->corrected_file;
  if (const auto* its = std::get_if<Validation>(&answer))
    return write_profile(
        *its->fitted,
        "Written by `rehearse fit`; docs/accuracy.md has the command and the method.");
  if (const auto* its = std::get_if<CalibrationOnRuns>(&answer))
    return write_profile(its->calibration.profile,
                         "Written by `rehearse calibrate`. Use it with `--profile`.");
  return response_text(response, {});
}

OutputKind output_kind(const std::string& command) {
  if (command == "export") return OutputKind::exported;
  if (command == "draw") return OutputKind::drawing;
  if (command == "check") return OutputKind::spec;
  return command == "import" || command == "init" ? OutputKind::scenario : OutputKind::profile;
}

/// A trial's other files may be replaced where its script is ours, and unchanged.
void prepare_trial_folder(const std::filesystem::path& folder) {
  std::error_code error;
  const bool has_script = std::filesystem::exists(folder / "run.sh", error);
  check_replaceable(folder / "run.sh", OutputKind::exported);
  check_replaceable(folder / "task.yaml", OutputKind::exported);
  if (!has_script) check_replaceable(folder / "plans.jsonl", OutputKind::exported);
  std::filesystem::create_directories(folder, error);
  if (error)
    fail({}, "cannot make the folder `" + folder.string() + "`: " + error.message(),
         "give `-o` another name");
}

/// None is written if one would replace a file of another kind.
void write_files(const Response& response, const Arguments& arguments, const LocalFiles& files) {
  std::vector<std::pair<std::string, std::string>> texts;
  const auto add = [&](const std::string& path, OutputKind kind, const auto& make_text) {
    std::string text = path.empty() ? "" : make_text();
    if (text.empty()) return;
    check_replaceable(path, kind);
    texts.emplace_back(path, std::move(text));
  };
  const auto* trial = std::get_if<TrialRun>(&response.answer);
  if (trial == nullptr) {
    add(arguments.output, output_kind(arguments.command), [&] { return output_text(response); });
  } else if (!trial->plans.empty()) {
    prepare_trial_folder(arguments.output);
    for (const auto& [name, text] : trial->files.texts)
      texts.emplace_back(std::filesystem::path(arguments.output) / name, text);
  }
  add(arguments.html, OutputKind::page, [&] { return response_html(response); });
  add(arguments.trace, OutputKind::trace,
      [&] { return json_text(chrome_trace(*std::get<Simulation>(response.answer).step), false); });
  const bool page = arguments.plot.ends_with(".html") || arguments.plot.ends_with(".htm");
  add(arguments.plot, page ? OutputKind::page : OutputKind::plot, [&] {
    const Validation& its = std::get<Validation>(response.answer);
    return page ? response_html(response) : accuracy_plot(its.report, its.method);
  });
  // An earlier trial's task would rent machines for the wrong job.
  if (std::error_code ignored; trial != nullptr && !trial->plans.empty())
    std::filesystem::remove(std::filesystem::path(arguments.output) / "task.yaml", ignored);
  for (const auto& [path, text] : texts) write_whole_file(path, text, files);
  if (std::error_code ignored; trial != nullptr && !texts.empty())
    std::filesystem::permissions(std::filesystem::path(arguments.output) / "run.sh",
                                 std::filesystem::perms::owner_exec,
                                 std::filesystem::perm_options::add, ignored);
}

}  // namespace

Response run_and_write(const Arguments& arguments, Detail detail, const Host& host,
                       const LocalFiles& inputs) {
  Response response;
  try {
    check_outputs({arguments.html, arguments.trace,
                   arguments.command == "trial" ? "" : arguments.output, arguments.plot});
    if (std::error_code ignored;
        arguments.command == "init" && std::filesystem::is_regular_file(arguments.output, ignored))
      fail({}, "`" + arguments.output + "` exists already", "name a new file");
    response = run(request_of(arguments, arguments.html.empty() ? detail : Detail::html), host);
    if (response.errors.empty()) write_files(response, arguments, inputs);
    return response;
  } catch (const InputError& error) {
    return {Status::bad_input, {}, error.diagnostics(), response.warnings};
  }
}

}  // namespace rehearse
