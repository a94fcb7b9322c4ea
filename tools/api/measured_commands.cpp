#include "tools/api/commands.hpp"
#include "tools/api/runs_input.hpp"
#include "tools/io/built_in.hpp"

namespace rehearse {
namespace {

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
                                       fit.after_five_runs, fit.profile, fit.held_at_prior}};
}

Response respond(const CalibrateRequest& request, const Call& call) {
  const SharedRuns runs = runs_of(request.runs, call);
  const Coefficients base = built_in_coefficients();
  Calibration calibration = calibrate(list_of_runs(runs), base, call.host);
  calibration.profile.fit = fingerprint_of(base);
  return {Status::answered, CalibrationOnRuns{runs, std::move(calibration), base}};
}

}  // namespace rehearse
