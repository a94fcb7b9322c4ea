#include "tools/arguments/requests.hpp"

namespace rehearse {
namespace {

Command compare_request(const Arguments& arguments) {
  CompareRequest request{{},
                         arguments.all_settings(),
                         arguments.variations,
                         !arguments.as_given,
                         !arguments.no_flips,
                         arguments.workloads,
                         arguments.owned,
                         arguments.budget};
  for (const std::string& path : arguments.files) request.files.push_back({path});
  return request;
}

Command check_request(const Arguments& arguments) {
  const CheckRequest request{{arguments.subject}, {{arguments.workload}, arguments.all_settings()}};
  if (!arguments.output.empty() && !request.workload.is_given())
    fail({}, "a correction is chosen by simulating it", "add `--workload FILE`, or drop `-o`");
  return request;
}

Command command_of(const Arguments& arguments) {
  const std::string& name = arguments.command;
  const ScenarioInput scenario = arguments.scenario();
  const Objective objective = arguments.advise.objective;
  if (name == "advise") {
    AdviseRequest request = arguments.advise;
    request.scenario = scenario;
    return request;
  }
  if (name == "simulate")
    return SimulateRequest{scenario, !arguments.no_fold, !arguments.trace.empty(),
                           arguments.left_out(), arguments.nearest};
  if (name == "compare") return compare_request(arguments);
  if (name == "explain") return ExplainRequest{scenario, objective, arguments.left_out()};
  if (name == "learn") return LearnRequest{arguments.subject, scenario.settings};
  if (name == "check") return check_request(arguments);
  if (name == "export")
    return ExportRequest{scenario, arguments.target, objective, arguments.left_out()};
  if (name == "trial") return TrialRequest{scenario, objective, arguments.trial};
  if (name == "diagnose")
    return DiagnoseRequest{{arguments.files, scenario.settings, {arguments.subject}, false}};
  if (name == "draw") return DrawRequest{scenario, arguments.left_out()};
  if (name == "import") return ImportRequest{scenario.file, scenario.settings, {arguments.base}};
  if (name == "model") return ModelRequest{arguments.subject, scenario.settings};
  if (name == "catalog") return CatalogRequest{arguments.subject};
  if (name == "validate") return ValidateRequest{arguments.runs()};
  if (name == "calibrate") return CalibrateRequest{arguments.runs()};
  if (name == "fit") return FitRequest{arguments.runs(), arguments.checks_calibration};
  if (name == "init") return InitRequest{};
  if (name == "schema") return SchemaRequest{};
  fail({}, "only the program itself answers `" + (name.empty() ? "--help" : name) + "`",
       "run it in a shell");
}

}  // namespace

Request request_of(const Arguments& arguments, Detail detail) {
  return {command_of(arguments),        detail,
          arguments.catalogs,           arguments.profile,
          arguments.loaded.environment, arguments.measured,
          arguments.time_limit};
}

}  // namespace rehearse
