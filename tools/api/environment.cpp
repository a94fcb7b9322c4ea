#include "tools/api/environment.hpp"

#include "tools/api/runs_input.hpp"
#include "tools/io/built_in.hpp"
#include "tools/io/inputs.hpp"

namespace rehearse {
namespace {

std::vector<MeasuredRun> runs_in_profile(const Node& profile, const Call& call) {
  std::vector<MeasuredRun> runs;
  const Node* listed = profile.find("runs");
  if (listed == nullptr) return runs;
  if (!listed->is_list())
    fail(listed->at, "`runs` has to be a list",
         "write the profile again with `rehearse calibrate`");
  for (const Node& run : listed->children) {
    runs.push_back({"profile", call.scenario(run, {})});
    check_run(runs.back().scenario);
  }
  return runs;
}

Coefficients calibrated_coefficients(const Call& call) {
  const Request& request = call.request;
  const Coefficients& shipped = call.coefficients();
  Profile profile;
  std::vector<MeasuredRun> stored;
  if (!request.profile.empty()) {
    const Node document = read_document(call.files(), request.profile);
    profile = read_profile(document, coefficient_specs(), fingerprint_of(shipped));
    stored = runs_in_profile(document, call);
  }
  RunList runs = list_of_runs(stored);
  SharedRuns given;
  if (!request.measured.empty()) {
    given = runs_of({request.measured}, call);
    const RunList more = list_of_runs(*given);
    const Coefficients base = with_profile(shipped, {{}, profile.values});
    refuse_if_far_off(compare_runs(more, base, call.host));
    Profile moved = calibrated_profile(more, base, call.host);
    moved.values.merge(profile.values);
    profile.values = std::move(moved.values);
    if (request.profile.empty() || !profile.architectures.empty())
      std::ranges::move(moved.architectures, std::back_inserter(profile.architectures));
    runs.insert(runs.end(), more.begin(), more.end());
  }
  Coefficients calibrated = with_profile(shipped, profile);
  calibrated.set_measurements(measurements_of(runs, calibrated, call.host),
                              given || profile.architectures.empty());
  return calibrated;
}

}  // namespace

std::shared_ptr<const Environment> environment_for(const Request& request, const Host& host,
                                                   std::vector<Diagnostic>& warnings) {
  // Reading the catalog takes longer than most simulations.
  static const Coefficients kCoefficients = built_in_coefficients();
  const auto shipped_catalog = []() -> const Catalog& {
    static const Catalog kCatalog = built_in_catalog(nullptr);
    return kCatalog;
  };
  auto environment = std::make_shared<Environment>(Environment{
      request.catalogs.empty() ? shipped_catalog() : catalog_with(host.files, request.catalogs),
      kCoefficients, !request.profile.empty() || !request.measured.empty()});
  environment->catalog.files = host.files;
  if (environment->has_profile)
    environment->coefficients =
        calibrated_coefficients({host, environment, request.detail, request, warnings});
  return environment;
}

}  // namespace rehearse
