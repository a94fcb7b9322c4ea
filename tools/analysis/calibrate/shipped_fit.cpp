#include "tools/analysis/calibrate/shipped_fit.hpp"

#include <algorithm>
#include <cmath>

#include "tools/analysis/calibrate/calibration.hpp"
#include "tools/io/built_in.hpp"

namespace rehearse {
namespace {

/// Runs of one study share their errors, so a study counts as one observation of about this
/// precision, however many runs it has. A small one counts for less, and collectives, which come
/// from many set-ups and alone tell of latencies, for more.
constexpr double kStudyError = 0.025;
constexpr double kHalfWeightRuns = 3;
constexpr double kCollectiveWeight = 3;
constexpr double kStudyOutlier = 0.06;
/// How far the level of a whole study may lie from the model, as a standard deviation.
constexpr double kStudySpread = 0.07;
/// An even sample of a large study fits as well as the whole, in far less time.
constexpr std::size_t kMostRunsFitted = 40;
constexpr Count kMostPassesFitted = 30'000;
/// What one study alone tells of may be peculiar to it.
constexpr Count kLeastSources = 2;
constexpr int kFitRounds = 3;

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

using StudyNames = std::set<std::string>;

/// Families that cite the same source share its errors, and so are left out together.
StudyNames with_the_same_source(const RunList& study, const RunList& all) {
  std::set<std::string> sources;
  for (const MeasuredRun* run : study) sources.insert(run->measured().source);
  sources.erase("");
  StudyNames names{study.front()->study};
  for (const MeasuredRun* run : all) {
    if (sources.contains(run->measured().source)) names.insert(run->study);
  }
  return names;
}

std::vector<Fitter::Weighted> weighted_sample(const std::vector<RunList>& studies,
                                              const RunList& all) {
  std::map<std::string, std::size_t> sources;
  std::vector<Fitter::Weighted> sample;
  for (const RunList& study : studies) {
    const bool collectives = study.front()->scenario.collective.has_value();
    RunList runs = shuffled(study, 0);
    if (!collectives) runs.resize(affordable_count(runs));
    const double weight = (collectives ? kCollectiveWeight : 1) / (kStudyError * kStudyError) /
                          (runs.size() + kHalfWeightRuns);
    const std::string first_related = *with_the_same_source(study, all).begin();
    for (const MeasuredRun* run : runs) {
      // Collectives are gathered from many sources into one file.
      const std::string& source = collectives ? run->measured().source : first_related;
      sample.push_back({run, weight, sources.try_emplace(source, sources.size()).first->second});
    }
  }
  return sample;
}

Coefficients::Values with_evidence(Coefficients::Values values, const std::vector<RunList>& studies,
                                   const StudyNames& left_out) {
  std::erase_if(values, [](const auto& entry) { return entry.first.starts_with(offset_key("")); });
  for (const RunList& study : studies) {
    if (left_out.contains(study.front()->study)) continue;
    for (const std::string& key : evidence_keys(study)) ++values[key];
  }
  return values;
}

/// By how much, for each unit of doubt, that share of the runs is at most slower than predicted.
/// Each study is weighed alike.
double slowdown_quantile(const std::vector<Comparison>& comparisons, double share) {
  std::map<std::string, double> counts;
  std::vector<std::pair<double, const std::string*>> scores;
  for (const Comparison& row : comparisons) {
    if (row.is_collective() || !row.time_error()) continue;
    ++counts[row.run->study];
    scores.emplace_back(-std::log1p(*row.time_error()) / row.doubt, &row.run->study);
  }
  std::ranges::sort(scores, {}, [](const auto& score) { return score.first; });
  double covered = 0;
  for (const auto& [score, study] : scores) {
    covered += 1 / counts[*study] / counts.size();
    if (covered >= share) return score;
  }
  return 0;
}

/// The values of `range.below` and `range.above`, beyond each of which a tenth of the runs lie.
std::pair<double, double> range_ends(const std::vector<Comparison>& comparisons) {
  return {std::clamp(-slowdown_quantile(comparisons, 0.1), 0.01, 1.0),
          std::clamp(slowdown_quantile(comparisons, 0.9), 0.01, 1.0)};
}

bool is_of_generation(std::string_view name) {
  return name.starts_with("engine.") || name.starts_with("response.") || name.starts_with("sync.");
}

/// Runs that generate on some hardware do not tell how it trains.
bool is_evidence_of_training(std::string_view name) {
  constexpr std::string_view kPrefix = "evidence.";
  if (!name.starts_with(kPrefix)) return false;
  name.remove_prefix(kPrefix.size());
  return !name.starts_with("engine ") && std::ranges::count(names_of(Task{}), name) == 0 &&
         std::ranges::count(names_of(Library{}), name) == 0;
}

/// Fits the coefficients of generation or all others, from `priors` for those.
ShippedFit fit_part(const RunList& runs, Coefficients priors, bool of_generation,
                    bool checks_calibration, const Host& host) {
  std::vector<Unknown> unknowns;
  for (const CoefficientSpec& spec : coefficient_specs()) {
    if (is_of_generation(spec.name) != of_generation) continue;
    priors.set(spec.name, spec.prior);
    if (spec.spread > 0)
      unknowns.push_back(
          {spec.name, spec.prior, spec.spread, spec.least, spec.most, kLeastSources});
  }
  const std::vector<RunList> studies = by_study(runs);
  for (const RunList& study : studies) {
    unknowns.push_back({offset_key(study.front()->study), 1, kStudySpread, 0.1, 10, 0, true});
    priors.set(unknowns.back().name, 1);
  }
  const Fitter fitter(weighted_sample(studies, runs), unknowns, priors, kStudyOutlier, host);
  ShippedFit fit;
  fit.held_at_prior = fitter.held_at_centre();
  fit.profile.values = with_evidence(fitter.fit(kFitRounds), studies, {});
  for (const RunList& study : studies) {
    const std::string& name = study.front()->study;
    const StudyNames related = with_the_same_source(study, runs);
    const auto values = fitter.fit_without(
        [&](const MeasuredRun& run) { return related.contains(run.study); }, kFitRounds, name);
    const Coefficients without =
        with_profile(priors, {{}, with_evidence(values, studies, related)});
    std::ranges::copy(compare_runs(study, without, host), std::back_inserter(fit.left_out));
    if (checks_calibration) fit.measuring[name] = check_measuring(study, without, host);
  }
  const std::string kind = of_generation ? ".generation" : "";
  std::tie(fit.profile.values["range.below" + kind], fit.profile.values["range.above" + kind]) =
      range_ends(fit.left_out);
  for (const RunList& study : studies) {
    std::vector<Comparison> others = fit.left_out;
    std::erase_if(others,
                  [&](const Comparison& row) { return row.run->study == study.front()->study; });
    const auto [below, above] = range_ends(others);
    for (Comparison& row : fit.left_out) {
      if (row.run->study == study.front()->study)
        row.range = {std::exp(below * row.doubt), std::exp(above * row.doubt)};
    }
  }
  return fit;
}

}  // namespace

ShippedFit fit_from_priors(const RunList& runs, bool checks_calibration, const Host& host) {
  std::array<RunList, 2> parts;
  for (const MeasuredRun* run : runs)
    parts[run->scenario.workload && generates(*run->scenario.workload) ? 1 : 0].push_back(run);
  ShippedFit fit;
  if (!parts[0].empty())
    fit = fit_part(parts[0], prior_coefficients(), false, checks_calibration, host);
  if (parts[1].empty()) return fit;
  // The few runs that generate have no say in how training is timed.
  ShippedFit more = fit_part(
      parts[1],
      parts[0].empty() ? built_in_coefficients() : with_profile(prior_coefficients(), fit.profile),
      true, false, host);
  std::erase_if(more.profile.values,
                [](const auto& its) { return is_evidence_of_training(its.first); });
  fit.profile.values.merge(more.profile.values);
  std::ranges::move(more.held_at_prior, std::back_inserter(fit.held_at_prior));
  std::ranges::move(more.left_out, std::back_inserter(fit.left_out));
  return fit;
}

}  // namespace rehearse
