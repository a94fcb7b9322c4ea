#include "tools/cli/requests.hpp"

#include <filesystem>

namespace rehearse {

Command simulate_request(const Arguments& arguments) {
  return SimulateRequest{arguments.scenario(), !arguments.no_fold, !arguments.trace.empty(),
                         arguments.left_out()};
}

Command advise_request(const Arguments& arguments) {
  AdviseRequest request = arguments.advise;
  request.scenario = arguments.scenario();
  return request;
}

Command compare_request(const Arguments& arguments) {
  CompareRequest request{
      {}, arguments.all_settings(), arguments.variations, !arguments.as_given, !arguments.no_flips};
  for (const std::string& path : arguments.files) request.files.push_back({path});
  return request;
}

Command explain_request(const Arguments& arguments) {
  return ExplainRequest{arguments.scenario(), arguments.advise.objective, arguments.left_out()};
}

Command learn_request(const Arguments& arguments) {
  return LearnRequest{arguments.subject, arguments.all_settings()};
}

Command check_request(const Arguments& arguments) {
  const CheckRequest request{{arguments.subject}, {{arguments.workload}, arguments.all_settings()}};
  if (!arguments.output.empty() && !request.workload.is_given())
    fail({}, "a correction is chosen by simulating it", "add `--workload FILE`, or drop `-o`");
  return request;
}

Command export_request(const Arguments& arguments) {
  return ExportRequest{arguments.scenario(), arguments.target, arguments.advise.objective,
                       arguments.left_out()};
}

Command import_request(const Arguments& arguments) {
  return ImportRequest{{arguments.subject}, arguments.all_settings()};
}

Command model_request(const Arguments& arguments) {
  return ModelRequest{arguments.subject, arguments.all_settings()};
}

Command catalog_request(const Arguments& arguments) { return CatalogRequest{arguments.subject}; }

Command validate_request(const Arguments& arguments) { return ValidateRequest{arguments.runs()}; }

Command calibrate_request(const Arguments& arguments) { return CalibrateRequest{arguments.runs()}; }

Command fit_request(const Arguments& arguments) {
  return FitRequest{arguments.runs(), arguments.checks_calibration};
}

Command init_request(const Arguments& arguments) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(arguments.output, ignored))
    fail({}, "`" + arguments.output + "` exists already", "name a new file");
  return InitRequest{};
}

Command schema_request(const Arguments& /*arguments*/) { return SchemaRequest{}; }

}  // namespace rehearse
