#include "tools/analysis/calibrate/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "models/training/uncertainty.hpp"
#include "tools/analysis/predict/prediction.hpp"

namespace rehearse {
namespace {

using Values = std::vector<double>;
using Rows = std::vector<const Comparison*>;

std::optional<double> mean(const Values& values) {
  if (values.empty()) return std::nullopt;
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

Values magnitudes(Values values) {
  for (double& value : values) value = std::abs(value);
  return values;
}

/// Each sweep is ranked among its timed runs, with those that are predicted to fit first.
Values regrets_of(const Rows& rows) {
  std::map<std::pair<std::string, std::string>, Rows> sweeps;
  for (const Comparison* row : rows) {
    const Measurement& measured = row->run->measured();
    if (measured.time && !measured.sweep.empty())
      sweeps[{row->run->study, measured.sweep}].push_back(row);
  }
  const auto measured_time = [](const Comparison* row) { return *row->run->measured().time; };
  Values regrets;
  for (const auto& [name, sweep] : sweeps) {
    if (sweep.size() < 2) continue;
    const Comparison* first = std::ranges::min(sweep, {}, [](const Comparison* row) {
      return std::pair{!row->fits, row->time};
    });
    regrets.push_back(
        measured_time(first) / measured_time(std::ranges::min(sweep, {}, measured_time)) - 1);
  }
  return regrets;
}

Accuracy accuracy_of(std::string study, const Rows& rows) {
  Values errors;
  Values in_range;
  Values memory;
  std::array<Values, 2> collectives;
  std::array<Values, 2> wrong_verdicts;
  for (const Comparison* row : rows) {
    const Measurement& measured = row->run->measured();
    const std::optional<double> error = row->time_error();
    if (row->is_collective()) {
      if (error)
        collectives[row->run->scenario.collective->bytes >= 16 * kMiB ? 1 : 0].push_back(
            std::abs(*error));
      continue;
    }
    wrong_verdicts[measured.fits ? 1 : 0].push_back(row->fits == measured.fits ? 0 : 1);
    if (measured.peak_memory) memory.push_back(std::abs(row->memory / *measured.peak_memory - 1));
    if (!error) continue;
    errors.push_back(*error);
    in_range.push_back(std::abs(std::log1p(*error)) <= std::log(row->range_factor) ? 1 : 0);
  }
  const Values regrets = regrets_of(rows);
  const auto count = [](const auto& items) { return static_cast<Count>(items.size()); };
  return {std::move(study),
          count(rows),
          count(errors),
          quantile(magnitudes(errors), 0.5),
          quantile(magnitudes(errors), 0.9),
          quantile(errors, 0.5),
          mean(in_range),
          count(regrets),
          mean(regrets),
          count(wrong_verdicts[0]),
          mean(wrong_verdicts[0]),
          mean(wrong_verdicts[1]),
          quantile(memory, 0.5),
          quantile(collectives[1], 0.5),
          quantile(collectives[0], 0.5)};
}

}  // namespace

std::optional<double> quantile(std::vector<double> values, double share) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  const double place = share * (values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - below);
}

std::vector<RunList> by_study(const RunList& runs) {
  std::vector<RunList> studies;
  std::map<std::string, std::size_t> places;
  for (const MeasuredRun* run : runs) {
    const std::size_t place = places.try_emplace(run->study, places.size()).first->second;
    studies.resize(places.size());
    studies[place].push_back(run);
  }
  return studies;
}

std::vector<Comparison> compare_runs(const RunList& runs, const Coefficients& coefficients,
                                     const Host& host) {
  std::vector<Comparison> comparisons(runs.size());
  host.for_each(runs.size(), [&](std::size_t index) {
    Comparison& row = comparisons[index];
    row.run = runs[index];
    if (row.is_collective()) {
      row.time = predict_collective(row.run->scenario, coefficients).time;
      return;
    }
    const Result result = predict_training(row.run->scenario, coefficients);
    row = {row.run,
           result.step_time,
           result.range_factor,
           doubt_about(result.job, result.breakdown, coefficients),
           result.memory.fits(),
           memory_as_measured(result.memory, row.run->measured().memory_kind)};
  });
  return comparisons;
}

AccuracyReport assess(std::vector<Comparison> comparisons) {
  AccuracyReport report{std::move(comparisons), {}, {}, {}};
  Rows all;
  std::map<std::string, Rows> studies;
  for (const Comparison& row : report.comparisons) {
    all.push_back(&row);
    studies[row.run->study].push_back(&row);
  }
  for (const auto& [name, rows] : studies) report.studies.push_back(accuracy_of(name, rows));
  report.overall = accuracy_of("all", all);
  const auto over_studies = [&](std::optional<double> Accuracy::*figure, Count least_timed = 0) {
    Values values;
    for (const Accuracy& study : report.studies) {
      if (study.*figure && study.timed >= least_timed) values.push_back(*(study.*figure));
    }
    return values;
  };
  for (const auto figure :
       {&Accuracy::median, &Accuracy::p90, &Accuracy::bias, &Accuracy::memory}) {
    report.overall.*figure = quantile(over_studies(figure), 0.5);
  }
  report.overall.in_range = mean(over_studies(&Accuracy::in_range));
  report.worst_study = quantile(over_studies(&Accuracy::median, 10), 1);
  return report;
}

}  // namespace rehearse
