#include "tools/analysis/launch/spec_trial.hpp"
#include "tools/api/commands.hpp"
#include "tools/interop/topology/cluster_import.hpp"
#include "tools/io/inputs.hpp"

namespace rehearse {

Response respond(const CheckRequest& request, const Call& call) {
  const JobSpec job = read_job_spec(*call.source(request.spec));
  SpecCheck check = request.workload.is_given()
                        ? check_spec(job, call.scenario(request.workload), call.context())
                        : check_spec(job, call.catalog());
  const Status status = yes_or_no(check.findings.verdict() != Verdict::error);
  return {status, std::move(check)};
}

Response respond(const ExportRequest& request, const Call& call) {
  const Scenario scenario = call.scenario(request.scenario, request.left_out);
  Export exported = export_to(request.target, scenario, request.objective, call.context());
  exported.file_name = file_name_of(request.target);
  const Status status = yes_or_no(exported.refusals.empty() && exported.plan->memory.fits());
  return {status, std::move(exported)};
}

Response respond(const TrialRequest& request, const Call& call) {
  TrialRun trial =
      trial_of(call.scenario(request.scenario), request.objective, request.options, call.context());
  trial.arguments = arguments_of(request.scenario, request.objective, call.request);
  const Status status = yes_or_no(!trial.plans.empty());
  return {status, std::move(trial)};
}

Response respond(const ImportRequest& request, const Call& call) {
  const auto source = call.source(request.file);
  const std::optional<Node> beside = request.scenario.is_given()
                                         ? std::optional(document_in(call.source(request.scenario)))
                                         : std::nullopt;
  if (auto cluster =
          import_cluster(source, beside ? &*beside : nullptr, request.settings, call.catalog()))
    return {Status::answered, std::move(*cluster)};
  if (beside)
    fail({source}, "`--scenario` goes with a file about a cluster, and this is none",
         "drop it, and use `--set`");
  return {Status::answered, import_job(source, request.settings, call.catalog())};
}

}  // namespace rehearse
