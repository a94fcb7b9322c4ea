#include "tools/api/commands.hpp"
#include "tools/api/runs_input.hpp"
#include "tools/io/built_in.hpp"

namespace rehearse {

Response respond(const ValidateRequest& request, const Call& call) {
  const SharedRuns runs = runs_of(request.runs, call);
  return {
      Status::answered,
      Validation{runs, assess(compare_runs(list_of_runs(*runs), call.coefficients(), call.host)),
                 call.environment->has_profile ? "with a profile or measured runs"
                                               : "with the shipped coefficients"}};
}

Response respond(const DiagnoseRequest& request, const Call& call) {
  if (request.runs.paths.empty() && !request.runs.scenario.is_given())
    fail({}, "nothing is given to diagnose",
         "name a log or profiler traces, or a scenario with `--step-time SECONDS`");
  const SharedRuns runs = runs_of(request.runs, call);
  if (runs->size() > 1)
    fail({}, fmt::format("these files hold {} runs, and `diagnose` looks into one", runs->size()),
         "give one job's log or traces; `rehearse validate` checks many");
  if (const auto& workload = runs->front().scenario.workload; workload && generates(*workload))
    fail({}, "`diagnose` looks into plain training steps, and this task generates",
         "set the times of the phases in your log beside those of `rehearse simulate`");
  Diagnosis diagnosis = diagnose(runs->front(), call.context());
  if (diagnosis.predicted) call.trace(*diagnosis.predicted);
  return {Status::answered, std::move(diagnosis)};
}

Response respond(const FitRequest& request, const Call& call) {
  const SharedRuns runs = runs_of(request.runs, call);
  ShippedFit fit = fit_from_priors(list_of_runs(*runs), request.checks_calibration, call.host);
  return {Status::answered, Validation{runs, assess(std::move(fit.left_out)),
                                       "each predicted by a fit that leaves its family out",
                                       fit.measuring, fit.profile, fit.held_at_prior}};
}

Response respond(const CalibrateRequest& request, const Call& call) {
  const SharedRuns runs = runs_of(request.runs, call);
  const Coefficients base = built_in_coefficients();
  Calibration calibration = calibrate(list_of_runs(*runs), base, call.host);
  calibration.profile.fit = fingerprint_of(base);
  return {Status::answered, CalibrationOnRuns{runs, std::move(calibration), base}};
}

}  // namespace rehearse
