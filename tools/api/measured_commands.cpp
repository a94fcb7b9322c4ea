#include <algorithm>

#include "tools/api/commands.hpp"
#include "tools/interop/import.hpp"
#include "tools/interop/megatron/megatron_log.hpp"
#include "tools/io/built_in.hpp"
#include "tools/io/text/embedded_files.hpp"
#include "tools/io/text/text_file.hpp"

namespace rehearse {
namespace {

/// A folder stands for its `.jsonl` and `.csv` files.
std::vector<std::shared_ptr<const Source>> sources_of(const RunsInput& input, const Files& files) {
  if (input.paths.empty()) return embedded_sources("runs/");
  std::vector<std::shared_ptr<const Source>> sources;
  for (const std::string& path : input.paths) {
    std::vector<std::filesystem::path> found = files_in(files, path, {".jsonl", ".csv"});
    if (found.empty()) found.emplace_back(path);
    for (const std::filesystem::path& file : found) sources.push_back(read_source(files, file));
  }
  return sources;
}

MeasuredRun run_in_log(const std::shared_ptr<const Source>& source, const RunsInput& input,
                       const Call& call) {
  if (std::ranges::none_of(input.settings,
                           [](const Setting& its) { return its.text.starts_with("cluster"); }))
    fail({source}, "a log does not say what hardware it ran on",
         "add `--set cluster.machine=NAME`");
  const Imported job = import_job(source, input.settings, call.catalog());
  const Location start{source};
  for (const std::string& guess : job.assumed)
    call.warnings.push_back({start, "assumed: " + guess});
  const std::string study = std::filesystem::path(source->name).stem().string();
  Scenario scenario = call.scenario(parse_json(std::make_shared<const Source>(Source{
                                        "the scenario from " + source->name, job.scenario.dump()})),
                                    {});
  scenario.measured.id = study;
  return {study, std::move(scenario)};
}

SharedRuns runs_of(const RunsInput& input, const Call& call) {
  const ScenarioReader read = [&](Node document) {
    return call.scenario(std::move(document), input.settings);
  };
  auto runs = std::make_shared<std::vector<MeasuredRun>>();
  for (const auto& source : sources_of(input, call.files())) {
    if (is_megatron_log(*source)) {
      runs->push_back(run_in_log(source, input, call));
    } else {
      std::ranges::move(read_runs(source, call.catalog(), read, call.warnings),
                        std::back_inserter(*runs));
    }
  }
  return runs;
}

RunList list_of_runs(const SharedRuns& runs) {
  RunList list;
  for (const MeasuredRun& run : *runs) list.push_back(&run);
  return list;
}

}  // namespace

Response respond(const ValidateRequest& request, const Call& call) {
  const SharedRuns runs = runs_of(request.runs, call);
  return {Status::answered,
          Validation{
              runs, assess(compare_runs(list_of_runs(runs), call.coefficients(), call.host)),
              call.environment->has_profile ? "with a profile" : "with the shipped coefficients"}};
}

Response respond(const FitRequest& request, const Call& call) {
  const SharedRuns runs = runs_of(request.runs, call);
  ShippedFit fit = fit_from_priors(list_of_runs(runs), request.checks_calibration, call.host);
  return {Status::answered, Validation{runs, assess(std::move(fit.left_out)),
                                       "each predicted by a fit that leaves its family out",
                                       fit.after_five_runs, fit.profile}};
}

Response respond(const CalibrateRequest& request, const Call& call) {
  const SharedRuns runs = runs_of(request.runs, call);
  const Coefficients base = built_in_coefficients();
  Calibration calibration = calibrate(list_of_runs(runs), base, call.host);
  calibration.profile.fit = fingerprint_of(base);
  return {Status::answered, CalibrationOnRuns{runs, std::move(calibration), base}};
}

}  // namespace rehearse
