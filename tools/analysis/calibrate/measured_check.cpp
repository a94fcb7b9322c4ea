#include "tools/analysis/calibrate/measured_check.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "tools/analysis/calibrate/calibration.hpp"
#include "tools/analysis/measured/worth_trying.hpp"
#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

constexpr int kDraws = 20;
constexpr std::ptrdiff_t kRunsChecked = 15;
constexpr std::size_t kLeastStudy = 10;
constexpr std::size_t kLeastSweep = 5;

using Predictions = std::map<const MeasuredRun*, Result>;

ErrorAfterRuns error_after(std::ptrdiff_t count, const RunList& study, const Predictions& plain,
                           const Coefficients& coefficients, const Host& host) {
  std::vector<double> before;
  std::vector<double> after;
  double inside = 0;
  for (int draw = 1; draw <= kDraws; ++draw) {
    const RunList runs = shuffled(study, draw);
    const auto rest = runs.begin() + count;
    const Coefficients measured = with_runs({runs.begin(), rest}, coefficients, host);
    for (const Comparison& row :
         compare_runs({rest, rest + std::min(runs.end() - rest, kRunsChecked)}, measured, host)) {
      const Seconds time = *row.run->measured().time;
      before.push_back(std::abs(plain.at(row.run).step_time / time - 1));
      after.push_back(std::abs(*row.time_error()));
      inside += row.range.low(row.time) <= time && time <= row.range.high(row.time) ? 1 : 0;
    }
  }
  return {*quantile(before, 0.5), *quantile(after, 0.5), inside / after.size()};
}

double trial_regret(const RunList& sweep, const Predictions& plain) {
  std::vector<Result> plans;
  plans.reserve(sweep.size());
  for (const MeasuredRun* run : sweep) plans.push_back(plain.at(run));
  const auto time_of = [](const MeasuredRun* run) { return *run->measured().time; };
  Seconds best_tried{HUGE_VAL};
  for (const std::size_t place : worth_trying(plans, {}, kTrialPlans))
    best_tried = std::min(best_tried, time_of(sweep[place]));
  return best_tried / time_of(std::ranges::min(sweep, {}, time_of)) - 1;
}

}  // namespace

RunList shuffled(RunList runs, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (std::size_t left = runs.size(); left > 1; --left)
    std::swap(runs[left - 1], runs[random() % left]);
  return runs;
}

MeasuredCheck check_measuring(RunList study, const Coefficients& coefficients, const Host& host) {
  std::erase_if(study, [](const MeasuredRun* run) {
    return !run->measured().time || !run->scenario.workload;
  });
  Predictions plain;
  std::map<std::string, RunList> sweeps;
  for (const MeasuredRun* run : study) {
    plain[run];
    if (!run->measured().sweep.empty()) sweeps[run->measured().sweep].push_back(run);
  }
  host.for_each(study.size(), [&](std::size_t index) {
    plain.at(study[index]) = predict_training(study[index]->scenario, coefficients);
  });
  MeasuredCheck check;
  for (const std::ptrdiff_t count : {1, 2, 5, 20}) {
    if (study.size() >= std::max<std::size_t>(kLeastStudy, count + kLeastStudy / 2))
      check.after_runs[count] = error_after(count, study, plain, coefficients, host);
  }
  for (const auto& [name, sweep] : sweeps) {
    if (sweep.size() >= kLeastSweep) check.trial_regrets.push_back(trial_regret(sweep, plain));
  }
  return check;
}

}  // namespace rehearse
