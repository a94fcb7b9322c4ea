#include "tools/analysis/calibrate/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "tools/analysis/predict/prediction.hpp"
#include "tools/io/built_in.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// What is left between repeats of a run, and what the model cannot follow.
constexpr double kRunError = 0.05;
constexpr double kOutlier = 0.06;
/// More runs than this share their errors too much to count in full.
constexpr std::size_t kMostIndependentRuns = 40;
constexpr std::size_t kMostFolds = 8;
constexpr int kRounds = 3;

bool none(const MeasuredRun& /*run*/) { return false; }

Fitter fitter_for(const RunList& runs, const Coefficients& base, const Host& host) {
  const double share = std::min(1.0, static_cast<double>(kMostIndependentRuns) / runs.size());
  std::vector<Fitter::Weighted> weighted;
  weighted.reserve(runs.size());
  for (const MeasuredRun* run : runs)
    weighted.push_back({run, share / (kRunError * kRunError), 0, false});
  std::vector<Unknown> unknowns;
  for (const CoefficientSpec& spec : coefficient_specs()) {
    if (spec.site_spread > 0)
      unknowns.push_back({spec.name, base(spec.name), spec.site_spread, spec.least, spec.most});
  }
  return {std::move(weighted), std::move(unknowns), base, kOutlier, host};
}

Profile profile_of(const RunList& runs, Coefficients::Values values) {
  std::set<std::string> architectures;
  for (const MeasuredRun* run : runs)
    architectures.insert(accelerator_of(run->scenario.cluster->pools.front()).architecture);
  return {{architectures.begin(), architectures.end()}, std::move(values)};
}

Coefficients following(const RunList& runs, const Profile& profile, const Coefficients& base,
                       const Host& host) {
  Coefficients calibrated = with_profile(base, profile);
  calibrated.set_measurements(measurements_of(runs, calibrated, host), true);
  return calibrated;
}

}  // namespace

void refuse_if_far_off(const std::vector<Comparison>& rows) {
  const auto far_off = [](const Comparison& row) {
    if (!row.time_error()) return false;
    const double slower = *row.run->measured().time / row.time;
    if (row.is_collective()) return slower > 10 || slower < 0.1;
    // A small job can spend nearly all its time on the host, and plain layers' FLOPs are a guess.
    return kind_of(row.run->scenario.workload->model) != ModelKind::layers &&
           (slower < 0.1 || (slower > 10 && *row.run->measured().time > Seconds{10}));
  };
  if (2 * std::ranges::count_if(rows, far_off) <= std::ssize(rows)) return;
  const Comparison& row = *std::ranges::find_if(rows, far_off);
  row.run->scenario.refuse(
      {"measured",
       fmt::format("most runs are over ten times off: this one took {}, against {} predicted",
                   time_text(*row.run->measured().time), time_text(row.time)),
       "check that times are seconds for one whole optimizer step, and that the scenario is the "
       "job that ran; `rehearse diagnose` looks into a slow job"});
}

std::set<std::string> evidence_keys(const RunList& runs) {
  std::set<std::string> keys;
  for (const MeasuredRun* run : runs) {
    const Scenario& given = run->scenario;
    if (!given.workload || !given.measured.time) continue;
    const SoftwareStack stack = stack_for(*given.workload, *given.cluster);
    const Job job{given.workload, given.cluster, stack,
                  with_defaults(given.strategy, stack, *given.cluster)};
    for (const JobProperty& property : properties_of(job)) keys.insert(evidence_key(property));
  }
  return keys;
}

Profile calibrated_profile(const RunList& runs, const Coefficients& base, const Host& host) {
  return profile_of(runs, fitter_for(runs, base, host).fit_cautiously(none, kRounds));
}

Coefficients with_runs(const RunList& runs, const Coefficients& base, const Host& host) {
  return following(runs, calibrated_profile(runs, base, host), base, host);
}

Calibration calibrate(const RunList& runs, const Coefficients& base, const Host& host) {
  Calibration calibration;
  calibration.before = compare_runs(runs, base, host);
  refuse_if_far_off(calibration.before);
  const Fitter fitter = fitter_for(runs, base, host);
  calibration.profile = profile_of(runs, fitter.fit_cautiously(none, kRounds));
  calibration.after = compare_runs(runs, following(runs, calibration.profile, base, host), host);
  for (const MeasuredRun* run : runs) {
    if (run->scenario.workload)
      calibration.profile.runs.push_back(
          write_run(described_job(run->scenario, base), run->measured())
              .dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  const std::size_t folds = runs.size() > 1 ? std::min(runs.size(), kMostFolds) : 0;
  if (folds > 0) calibration.left_out.resize(runs.size());
  for (std::size_t fold = 0; fold < folds; ++fold) {
    RunList hidden;
    RunList kept;
    for (std::size_t index = 0; index < runs.size(); ++index)
      (index % folds == fold ? hidden : kept).push_back(runs[index]);
    const auto values = fitter.fit_cautiously(
        [&](const MeasuredRun& run) { return std::ranges::count(hidden, &run) > 0; }, kRounds);
    std::size_t index = fold;
    for (const Comparison& row :
         compare_runs(hidden, following(kept, profile_of(kept, values), base, host), host)) {
      calibration.left_out[std::exchange(index, index + folds)] = row;
    }
  }
  return calibration;
}

}  // namespace rehearse
