#include "tools/analysis/calibrate/shipped_fit.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "tools/analysis/calibrate/calibration.hpp"
#include "tools/io/built_in.hpp"

namespace rehearse {
namespace {

/// Runs of one study share their errors, so that a family counts as one observation of about this
/// precision however many it has. A small one counts for less, and collectives, which come from
/// many set-ups and alone tell of latencies, for more.
constexpr double kFamilyError = 0.025;
constexpr double kHalfWeightRuns = 3;
constexpr double kCollectiveWeight = 3;
constexpr double kStudyOutlier = 0.06;
/// How far the level of a whole study may lie from the model, as a standard deviation.
constexpr double kStudySpread = 0.07;
/// An even sample of a large family fits as well as the whole, in far less time.
constexpr std::size_t kMostRunsFitted = 80;
constexpr Count kMostPassesFitted = 30'000;
constexpr int kFitRounds = 3;
constexpr std::size_t kCalibrationRuns = 5;
constexpr int kCalibrationDraws = 3;

/// The same on every machine, which `std::shuffle` is not.
RunList shuffled(RunList runs, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (std::size_t left = runs.size(); left > 1; --left)
    std::swap(runs[left - 1], runs[random() % left]);
  return runs;
}

/// Deep pipelines take longest to simulate, so that fewer of them are fitted.
std::size_t affordable_count(const RunList& runs) {
  constexpr std::size_t kLeastRunsFitted = 10;
  std::size_t count = 0;
  for (Count passes = 0; count < std::min(runs.size(), kMostRunsFitted) &&
                         (passes < kMostPassesFitted || count < kLeastRunsFitted);
       ++count) {
    const StrategyRequest& strategy = runs[count]->scenario.strategy;
    const Count stages = strategy.pipeline.value_or(1);
    passes += 8 * stages * stages * strategy.virtual_stages.value_or(1);
  }
  return count;
}

std::vector<Fitter::Weighted> weighted_sample(const std::vector<RunList>& families) {
  std::vector<Fitter::Weighted> sample;
  for (const RunList& family : families) {
    const bool collectives = family.front()->scenario.collective.has_value();
    RunList runs = shuffled(family, 0);
    if (!collectives) runs.resize(affordable_count(runs));
    const double weight = (collectives ? kCollectiveWeight : 1) / (kFamilyError * kFamilyError) /
                          (runs.size() + kHalfWeightRuns);
    for (const MeasuredRun* run : runs) sample.push_back({run, weight});
  }
  return sample;
}

using FamilyNames = std::set<std::string>;

/// Families that cite the same source share its errors, and so are left out together.
FamilyNames of_the_same_study(const RunList& family, const RunList& all) {
  std::set<std::string> sources;
  for (const MeasuredRun* run : family) sources.insert(run->measured().source);
  sources.erase("");
  FamilyNames names{family.front()->family};
  for (const MeasuredRun* run : all) {
    if (sources.contains(run->measured().source)) names.insert(run->family);
  }
  return names;
}

Coefficients::Values with_evidence(Coefficients::Values values,
                                   const std::vector<RunList>& families,
                                   const FamilyNames& left_out) {
  std::erase_if(values, [](const auto& entry) { return entry.first.starts_with(offset_key("")); });
  for (const RunList& family : families) {
    if (left_out.contains(family.front()->family)) continue;
    for (const std::string& key : trait_keys(family, evidence_key)) ++values[key];
  }
  return values;
}

/// The width that holds 80% of the step times, with each family weighed alike.
double range_width(const std::vector<Comparison>& comparisons) {
  std::map<std::string, double> counts;
  std::vector<std::pair<double, const std::string*>> scores;
  for (const Comparison& row : comparisons) {
    if (row.is_collective() || !row.time_error()) continue;
    ++counts[row.run->family];
    scores.emplace_back(std::abs(std::log1p(*row.time_error())) / row.doubt, &row.run->family);
  }
  std::ranges::sort(scores, {}, [](const auto& score) { return score.first; });
  double covered = 0;
  for (const auto& [score, family] : scores) {
    covered += 1 / counts[*family] / counts.size();
    if (covered >= 0.8) return std::clamp(score, 0.01, 1.0);
  }
  return 1;
}

std::optional<double> error_after_five(RunList family, const Coefficients& coefficients,
                                       Workers& workers) {
  std::erase_if(family, [](const MeasuredRun* run) {
    return !run->measured().time || !run->scenario.workload;
  });
  if (family.size() < 2 * kCalibrationRuns) return std::nullopt;
  std::vector<double> errors;
  for (int draw = 1; draw <= kCalibrationDraws; ++draw) {
    const RunList runs = shuffled(family, draw);
    const auto rest = runs.begin() + kCalibrationRuns;
    const Profile profile = calibrated_profile({runs.begin(), rest}, coefficients, workers);
    // Five runs need not cover every generation in the family, and the others stay as shipped.
    for (const Comparison& row :
         compare_runs({rest, runs.end()}, with_profile(coefficients, profile), workers)) {
      errors.push_back(std::abs(*row.time_error()));
    }
  }
  return quantile(errors, 0.5);
}

}  // namespace

ShippedFit fit_from_priors(const RunList& runs, bool checks_calibration, Workers& workers) {
  Coefficients priors = prior_coefficients();
  std::vector<Unknown> unknowns;
  for (const CoefficientSpec& spec : coefficient_specs()) {
    if (spec.spread > 0)
      unknowns.push_back({spec.name, spec.prior, spec.spread, spec.least, spec.most});
  }
  const std::vector<RunList> families = by_family(runs);
  for (const RunList& family : families) {
    unknowns.push_back({offset_key(family.front()->family), 1, kStudySpread, 0.1, 10});
    priors.set(unknowns.back().name, 1);
  }
  const Fitter fitter(weighted_sample(families), unknowns, priors, kStudyOutlier, workers);
  ShippedFit fit;
  fit.profile.values = with_evidence(fitter.fit(kFitRounds), families, {});
  for (const RunList& family : families) {
    const std::string& name = family.front()->family;
    const FamilyNames study = of_the_same_study(family, runs);
    const auto values = fitter.fit_without(
        [&](const MeasuredRun& run) { return study.contains(run.family); }, kFitRounds);
    const Coefficients without = with_profile(priors, {{}, with_evidence(values, families, study)});
    std::ranges::copy(compare_runs(family, without, workers), std::back_inserter(fit.left_out));
    if (const auto error =
            checks_calibration ? error_after_five(family, without, workers) : std::nullopt)
      fit.after_five_runs[name] = *error;
  }
  fit.profile.values["range.width"] = range_width(fit.left_out);
  for (const RunList& family : families) {
    std::vector<Comparison> others = fit.left_out;
    std::erase_if(others,
                  [&](const Comparison& row) { return row.run->family == family.front()->family; });
    const double width = range_width(others);
    for (Comparison& row : fit.left_out) {
      if (row.run->family == family.front()->family) row.range_factor = std::exp(width * row.doubt);
    }
  }
  return fit;
}

}  // namespace rehearse
