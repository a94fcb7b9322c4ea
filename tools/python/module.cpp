// rehearse._core: runs command lines for the package beside it. _core.pyi has the signatures.
#include <algorithm>
#include <atomic>
#include <future>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "tools/api/run.hpp"
#include "tools/arguments/invocation.hpp"
#include "tools/arguments/parser.hpp"
#include "tools/arguments/requests.hpp"
#include "tools/io/text/text_file.hpp"
#include "tools/report/accuracy_report.hpp"
#include "tools/report/html/pages.hpp"
#include "tools/report/html/view.hpp"
#include "tools/report/response_report.hpp"

namespace py = pybind11;

namespace rehearse {
namespace {

using Words = std::vector<std::string>;
using Texts = std::map<std::string, std::string>;

/// A command line whose files may be texts of the caller.
struct PythonCall {
  PythonCall(const Words& words, Texts texts)
      : arguments(parse_arguments(words)),
        host(local_host(arguments.threads,
                        std::make_shared<MemoryFiles>(std::move(texts), local))) {}

  std::shared_ptr<LocalFiles> local = std::make_shared<LocalFiles>();
  Arguments arguments;
  Host host;
};

/// Works on another thread without the GIL, while this one lets Python handle its signals.
template <class Work>
auto interruptible(Host& host, Work work) {
  constexpr std::chrono::milliseconds kBetweenChecks{30};
  std::atomic<bool> is_interrupted = false;
  host.is_cancelled = [&] { return is_interrupted.load(); };
  auto done = std::async(std::launch::async, work);
  for (bool is_ready = false; !is_ready;) {
    // Not a guard's destructor: at exit, Python ends a daemon thread by unwinding it from here.
    PyThreadState* state = PyEval_SaveThread();
    is_ready = done.wait_for(kBetweenChecks) == std::future_status::ready;
    PyEval_RestoreThread(state);
    if (!is_interrupted && PyErr_CheckSignals() != 0) is_interrupted = true;
  }
  if (is_interrupted) throw py::error_already_set();
  return done.get();
}

std::string outcome_of(const Response& response, Json more = Json::object()) {
  more.update({{"status", static_cast<int>(response.status)},
               {"errors", diagnostics_json(response.errors, "error")},
               {"warnings", diagnostics_json(response.warnings, "warning")}});
  return json_text(more, false);
}

/// The outcome and the answer.
using Answered = std::pair<std::string, std::string>;

Answered run_command(const Words& words, Texts texts) try {
  PythonCall call(words, std::move(texts));
  return interruptible(call.host, [&] {
    const Arguments& arguments = call.arguments;
    const Response response = run_and_write(arguments, Detail::text, call.host, *call.local);
    const auto* validation = std::get_if<Validation>(&response.answer);
    const Json view = response_view(response);
    return Answered{
        outcome_of(
            response,
            {{"text", response_text(response, {.verbose = arguments.verbose}, arguments.output)},
             {"view", view.is_null() ? "" : json_text(view, false)},
             {"svg",
              validation != nullptr ? accuracy_plot(validation->report, validation->method) : ""}}),
        json_text(response_json(response), false)};
  });
} catch (const InputError& error) {
  return {outcome_of({Status::bad_input, {}, error.diagnostics()}), "null"};
}

/// Each job is a file, which may be empty, and settings over those of the command line.
std::pair<std::string, std::vector<Answered>> simulate_each(
    const Words& words, Texts texts, const std::vector<std::pair<std::string, Words>>& jobs) try {
  PythonCall call(words, std::move(texts));
  std::vector<Answered> answers(jobs.size());
  const Response loaded = interruptible(call.host, [&] {
    Request shared = request_of(call.arguments, Detail::json);
    Response read = run({LoadRequest{}, Detail::json, shared.catalogs, shared.profile}, call.host);
    if (!read.errors.empty()) return read;
    shared.environment = std::get<Loaded>(read.answer).environment;
    // A sweep has one file for all its jobs.
    const bool is_one_file = !jobs.empty() && std::ranges::all_of(jobs, [&](const auto& its) {
      return its.first == jobs.front().first;
    });
    if (is_one_file && !jobs.front().first.empty()) {
      ScenarioInput& input = std::get<SimulateRequest>(shared.command).scenario;
      input.file.text = read_source(*call.host.files, jobs.front().first);
      // It is read once, unless it needs the sweep's settings to be whole.
      const Response alone =
          run({LoadRequest{{input.file}}, Detail::json, {}, {}, shared.environment}, call.host);
      if (alone.errors.empty()) input.loaded = std::get<Loaded>(alone.answer).scenario;
    }
    call.host.for_each(jobs.size(), [&](std::size_t index) {
      Request request = shared;
      ScenarioInput& scenario = std::get<SimulateRequest>(request.command).scenario;
      scenario.file.path = jobs[index].first;
      for (const std::string& setting : jobs[index].second) scenario.settings.push_back({setting});
      const Response response = run(request, call.host);
      answers[index] = {response.errors.empty() ? "" : outcome_of(response),
                        json_text(response_json(response), false)};
    });
    return read;
  });
  return {outcome_of(loaded), std::move(answers)};
} catch (const InputError& error) {
  return {outcome_of({Status::bad_input, {}, error.diagnostics()}), {}};
}

}  // namespace
}  // namespace rehearse

// NOLINTNEXTLINE: the library's macro.
PYBIND11_MODULE(_core, module) {
  module.attr("version") = REHEARSE_VERSION;
  module.def("run_command", rehearse::run_command);
  module.def("simulate_each", rehearse::simulate_each);
  module.def("report_html", [](const std::string& view, const std::string& text) {
    return rehearse::report_html(rehearse::Json::parse(view), text);
  });
}
