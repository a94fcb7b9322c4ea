#include "tools/analysis/calibrate/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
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
      return std::pair{!row->fits(), row->time};
    });
    regrets.push_back(
        measured_time(first) / measured_time(std::ranges::min(sweep, {}, measured_time)) - 1);
  }
  return regrets;
}

std::optional<double> share_of(const std::vector<Fit>& verdicts, Fit best, Fit worst) {
  if (verdicts.empty()) return std::nullopt;
  const auto count =
      std::ranges::count_if(verdicts, [&](Fit fit) { return best <= fit && fit <= worst; });
  return static_cast<double>(count) / verdicts.size();
}

Accuracy accuracy_of(std::string study, const Rows& rows) {
  Values errors;
  Values in_range;
  Values memory;
  std::array<Values, 2> collectives;
  std::array<std::vector<Fit>, 2> verdicts;
  for (const Comparison* row : rows) {
    const Measurement& measured = row->run->measured();
    const std::optional<double> error = row->time_error();
    if (row->is_collective()) {
      if (error)
        collectives[row->run->scenario.collective->bytes >= 16 * kMiB ? 1 : 0].push_back(
            std::abs(*error));
      continue;
    }
    verdicts[measured.fits ? 1 : 0].push_back(row->fit);
    if (measured.peak_memory) memory.push_back(std::abs(row->memory / *measured.peak_memory - 1));
    if (!error) continue;
    errors.push_back(*error);
    in_range.push_back(row->range.low(row->time) <= *measured.time &&
                               *measured.time <= row->range.high(row->time)
                           ? 1
                           : 0);
  }
  const Values regrets = regrets_of(rows);
  const auto count = [](const auto& items) { return static_cast<Count>(items.size()); };
  return {
      std::move(study),
      count(rows),
      count(errors),
      quantile(magnitudes(errors), 0.5),
      quantile(magnitudes(errors), 0.9),
      quantile(errors, 0.5),
      mean(in_range),
      count(regrets),
      mean(regrets),
      count(verdicts[0]),
      {share_of(verdicts[0], Fit::safe, Fit::safe), share_of(verdicts[0], Fit::safe, Fit::tight),
       share_of(verdicts[1], Fit::tight, Fit::too_big),
       share_of(verdicts[1], Fit::too_big, Fit::too_big)},
      quantile(memory, 0.5),
      quantile(collectives[1], 0.5),
      quantile(collectives[0], 0.5)};
}

std::vector<Accuracy> studies_in(const Rows& rows) {
  std::map<std::string, Rows> by_name;
  for (const Comparison* row : rows) by_name[row->run->study].push_back(row);
  std::vector<Accuracy> studies;
  studies.reserve(by_name.size());
  for (const auto& [name, its_rows] : by_name) studies.push_back(accuracy_of(name, its_rows));
  return studies;
}

Accuracy summary_of(std::string name, const Rows& rows) {
  const std::vector<Accuracy> studies = studies_in(rows);
  const auto over_studies = [&](auto figure) {
    Values values;
    for (const Accuracy& study : studies) {
      if (const std::optional<double> value = std::invoke(figure, study)) values.push_back(*value);
    }
    return values;
  };
  Accuracy all = accuracy_of(std::move(name), rows);
  all.studies = std::ssize(studies);
  for (const auto figure : {&Accuracy::median, &Accuracy::p90, &Accuracy::bias, &Accuracy::memory})
    all.*figure = quantile(over_studies(figure), 0.5);
  all.in_range = mean(over_studies(&Accuracy::in_range));
  for (const auto share : {&Verdicts::called_safe, &Verdicts::called_fitting,
                           &Verdicts::not_called_safe, &Verdicts::called_too_large}) {
    all.verdicts_by_study.*share =
        mean(over_studies([&](const Accuracy& study) { return study.verdicts.*share; }));
  }
  all.worst_study = quantile(over_studies([](const Accuracy& study) {
                               return study.timed >= 10 ? study.median : std::nullopt;
                             }),
                             1);
  return all;
}

enum class Work : std::uint8_t {
  large_pretraining,
  pretraining,
  fine_tuning,
  vision,
  recommenders,
  tpus,
  cpus,
  servers,
  generation,
  reinforcement_learning
};
constexpr std::array<std::string_view, 10> kWorkNames{"large pre-training",
                                                      "small pre-training",
                                                      "fine-tuning",
                                                      "vision",
                                                      "recommenders",
                                                      "TPUs",
                                                      "CPUs",
                                                      "servers",
                                                      "generation",
                                                      "reinforcement learning"};

Work work_of(const Scenario& run) {
  constexpr Count kLargeFrom = 64;
  if (generates(*run.workload))
    return trains(*run.workload) ? Work::reinforcement_learning : Work::generation;
  if (uses_servers(run.strategy.sync.value_or(Sync::all_reduce))) return Work::servers;
  if (kind_of(*run.cluster) == DeviceKind::tpu) return Work::tpus;
  if (kind_of(*run.cluster) == DeviceKind::cpu) return Work::cpus;
  const Workload& workload = *run.workload;
  const ModelKind model = kind_of(workload.model);
  if (model == ModelKind::recommender) return Work::recommenders;
  if (model == ModelKind::convnet || model == ModelKind::vision_transformer) return Work::vision;
  if (workload.finetune.method != FinetuneMethod::full || workload.library == Library::transformers)
    return Work::fine_tuning;
  return device_count(*run.cluster) >= kLargeFrom ? Work::large_pretraining : Work::pretraining;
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
           result.range,
           doubt_about(result.job, result.breakdown, coefficients),
           result.memory.fit(),
           memory_as_measured(result.memory, row.run->measured().memory_kind),
           result.phases};
  });
  return comparisons;
}

AccuracyReport assess(std::vector<Comparison> comparisons) {
  AccuracyReport report{std::move(comparisons), {}, {}, {}};
  Rows all;
  std::map<Work, Rows> kinds;
  for (const Comparison& row : report.comparisons) {
    all.push_back(&row);
    if (!row.is_collective()) kinds[work_of(row.run->scenario)].push_back(&row);
  }
  report.studies = studies_in(all);
  report.overall = summary_of("all", all);
  for (const auto& [work, rows] : kinds)
    report.kinds.push_back(
        summary_of(std::string(kWorkNames.at(static_cast<std::size_t>(work))), rows));
  return report;
}

}  // namespace rehearse
