#include "tools/analysis/calibrate/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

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
  for (const MeasuredRun* run : runs) weighted.push_back({run, share / (kRunError * kRunError)});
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

/// No physical value of any coefficient explains such runs.
void refuse_if_far_off(const std::vector<Comparison>& fitted) {
  constexpr double kMostFactor = 3;
  const auto far_off = [](const Comparison& row) {
    return row.time_error() && std::abs(std::log1p(*row.time_error())) > std::log(kMostFactor);
  };
  if (2 * std::ranges::count_if(fitted, far_off) <= std::ssize(fitted)) return;
  const Comparison& row = *std::ranges::find_if(fitted, far_off);
  row.run->scenario.refuse(
      {"measured",
       fmt::format("most runs stay far off after calibrating: this one took {}, against {}",
                   time_text(*row.run->measured().time), time_text(row.time)),
       "check that times are seconds for one whole optimizer step, and that the scenario is the "
       "job that ran; no profile is written"});
}

/// Few errors say little about their own spread, so that the old width counts as two more.
double calibrated_width(const Calibration& calibration) {
  constexpr double kNormalQuantile = 1.28;
  double squares = 0;
  double count = 0;
  double old_width = 0;
  for (const Comparison& row : calibration.before)
    old_width = std::max(old_width, std::log(row.range.width()));
  for (const Comparison& row : calibration.left_out) {
    if (row.is_collective() || !row.time_error()) continue;
    squares += std::pow(kNormalQuantile * std::log1p(*row.time_error()), 2);
    ++count;
  }
  return std::clamp(std::sqrt((squares + 2 * std::pow(0.7 * old_width, 2)) / (count + 2)),
                    kRunError / 2, 3.0);
}

}  // namespace

std::set<std::string> property_keys(const RunList& runs,
                                    std::string (*key_of)(const JobProperty&)) {
  std::set<std::string> keys;
  for (const MeasuredRun* run : runs) {
    const Scenario& given = run->scenario;
    if (!given.workload || !given.measured.time) continue;
    const SoftwareStack stack = stack_for(*given.workload, *given.cluster);
    const Job job{given.workload, given.cluster, stack,
                  with_defaults(given.strategy, stack, device_count(*given.cluster))};
    for (const JobProperty& property : properties_of(job)) keys.insert(key_of(property));
  }
  return keys;
}

Profile calibrated_profile(const RunList& runs, const Coefficients& base, const Host& host) {
  return profile_of(runs, fitter_for(runs, base, host).fit_cautiously(none, kRounds));
}

Calibration calibrate(const RunList& runs, const Coefficients& base, const Host& host) {
  Calibration calibration;
  calibration.before = compare_runs(runs, base, host);
  const Fitter fitter = fitter_for(runs, base, host);
  calibration.profile = profile_of(runs, fitter.fit_cautiously(none, kRounds));
  calibration.after = compare_runs(runs, with_profile(base, calibration.profile), host);

  refuse_if_far_off(calibration.after);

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
         compare_runs(hidden, with_profile(base, profile_of(kept, values)), host)) {
      calibration.left_out[std::exchange(index, index + folds)] = row;
    }
  }
  // Only errors on runs that were left out can justify a narrower range.
  if (folds == 0) return calibration;
  const std::set<std::string> seen = property_keys(runs, calibrated_key);
  for (const std::string& key : seen) calibration.profile.values[key] = 1;
  if (!seen.empty()) calibration.profile.values["range.calibrated"] = calibrated_width(calibration);
  return calibration;
}

}  // namespace rehearse
