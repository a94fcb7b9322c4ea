// rehearse._core: runs command lines for the package beside it. _core.pyi has the signatures.
#include <algorithm>
#include <atomic>
#include <future>
#include <shared_mutex>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "tools/arguments/batch_simulator.hpp"
#include "tools/arguments/invocation.hpp"
#include "tools/arguments/parser.hpp"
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

/// A daemon thread may still be in a call when the process destroys what its work uses.
struct Exit {
  static Exit& one() {
    static Exit its;
    return its;
  }
  static void stop_all_work() {
    one().has_begun = true;
    std::ignore = one().work.try_lock_for(std::chrono::seconds{5});
  }

  std::atomic<bool> has_begun = false;
  std::shared_timed_mutex work;
};

/// Works on another thread without the GIL, while this one lets Python handle its signals.
template <class Work>
auto interruptible(Host& host, Work work) {
  constexpr std::chrono::milliseconds kBetweenChecks{30};
  std::atomic<bool> is_interrupted = false;
  host.is_cancelled = [&] { return is_interrupted || Exit::one().has_begun; };
  auto done = std::async(std::launch::async, [&] {
    const std::shared_lock working(Exit::one().work);
    return work();
  });
  // However this frame is left, the work stops before `done` waits for it.
  const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> stop(
      &is_interrupted, [](std::atomic<bool>* flag) { *flag = true; });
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
  more.update(outcome_json(response));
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
             {"remarks", response_remarks(response)},
             {"view", view.is_null() ? "" : json_text(view, false)},
             {"svg",
              validation != nullptr ? accuracy_plot(validation->report, validation->method) : ""}}),
        json_text(response_json(response), false)};
  });
} catch (const InputError& error) {
  return {outcome_of({Status::bad_input, {}, error.diagnostics()}), "null"};
}

/// A file, which may be empty, and settings over those of the command line.
using PythonJob = std::pair<std::string, Words>;
/// The status, then the answer or, after an error, the outcome.
using Simulated = std::pair<int, std::string>;

/// With the lines of `--batch`, if it is given.
std::vector<ScenarioInput> scenarios_for(const std::vector<PythonJob>& jobs, const PythonCall& call,
                                         const BatchSimulator& batch) {
  const bool is_sweep = !jobs.empty() && std::ranges::all_of(jobs, [&](const PythonJob& its) {
    return its.first == jobs.front().first;
  });
  std::vector<ScenarioInput> scenarios(
      jobs.size(), is_sweep ? batch.shared(jobs.front().first) : ScenarioInput{});
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    scenarios[index].file.path = jobs[index].first;
    for (const std::string& setting : jobs[index].second)
      scenarios[index].settings.push_back({setting});
  }
  if (call.arguments.batch.empty()) return scenarios;
  LineReader reader(*call.host.files, call.arguments.batch);
  while (auto line = reader.next()) scenarios.push_back({{{}, std::move(line)}});
  return scenarios;
}

std::pair<std::string, std::vector<Simulated>> simulate_each(
    const Words& words, Texts texts, const std::vector<PythonJob>& jobs) try {
  PythonCall call(words, std::move(texts));
  return {
      outcome_of({}), interruptible(call.host, [&] {
        const BatchSimulator batch(call.arguments, call.host);
        const std::vector<ScenarioInput> scenarios = scenarios_for(jobs, call, batch);
        // If none can be read, the fault is not that of one combination.
        if (!scenarios.empty() && std::ranges::none_of(scenarios, [&](const ScenarioInput& its) {
              call.host.stop_if_cancelled();
              return batch.read(its).errors.empty();
            }))
          throw InputError(batch.read(scenarios.front()).errors);
        std::vector<Simulated> answers(scenarios.size());
        call.host.for_each(answers.size(), [&](std::size_t index) {
          const Response response = batch.simulate(scenarios[index]);
          answers[index] = {static_cast<int>(response.status),
                            response.errors.empty() ? json_text(response_json(response), false)
                                                    : outcome_of(response)};
        });
        return answers;
      })};
} catch (const InputError& error) {
  return {outcome_of({Status::bad_input, {}, error.diagnostics()}), {}};
}

}  // namespace
}  // namespace rehearse

// NOLINTNEXTLINE: the library's macro.
PYBIND11_MODULE(_core, module) {
  Py_AtExit(rehearse::Exit::stop_all_work);
  module.attr("version") = REHEARSE_VERSION;
  module.def("run_command", rehearse::run_command);
  module.def("simulate_each", rehearse::simulate_each);
  module.def("report_html", [](const std::string& view, const std::string& text) {
    return rehearse::report_html(rehearse::Json::parse(view), text);
  });
}
