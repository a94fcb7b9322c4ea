#include "tools/analysis/compare/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "models/training/simulator.hpp"
#include "tools/analysis/advise/advice.hpp"

namespace rehearse {

namespace {

/// Two plans that do the same sums differ by their peaks, or by the size of their kernels.
std::optional<Limit> behind_slower_compute(const Result& faster, const Result& slower,
                                           double scale) {
  const double ratio =
      slower.breakdown[TimeCategory::compute] * scale / faster.breakdown[TimeCategory::compute];
  if (faster.peak / slower.peak >= std::sqrt(ratio)) return Limit::arithmetic;
  const auto kernel_size = [](const Strategy& s) {
    return static_cast<double>(s.micro_batch) / static_cast<double>(s.tensor * s.context);
  };
  const bool alike =
      accelerator_of(*faster.job.cluster).name == accelerator_of(*slower.job.cluster).name;
  if (alike && kernel_size(slower.job.strategy) < kernel_size(faster.job.strategy))
    return Limit::small_kernels;
  return std::nullopt;
}

/// The index of each option that fits, with the fastest for each sample first.
std::vector<std::size_t> ranking_of(const std::vector<Option>& options, WorkUnit unit) {
  std::vector<std::size_t> working;
  for (std::size_t index = 0; index < options.size(); ++index) {
    if (options[index].works()) working.push_back(index);
  }
  std::ranges::stable_sort(
      working, {}, [&](std::size_t index) { return unit_time(*options[index].result, unit); });
  return working;
}

std::optional<std::size_t> clear_winner_as_given(const std::vector<Variant>& variants,
                                                 const Context& context) {
  std::vector<Option> options;
  for (const Variant& variant : variants) {
    if (!variant.scenario.cluster) return std::nullopt;
    options.push_back(option_of(variant, OpenKeys::defaults, context));
  }
  const std::vector<std::size_t> ranking = ranking_of(options, WorkUnit::sample);
  if (ranking.size() < options.size() ||
      is_tied(*options[ranking[1]].result, *options[ranking[0]].result, Objective::time))
    return std::nullopt;
  return ranking.front();
}

/// A packed ring leaves each leaf once, and so hides what sets fabrics apart.
std::vector<std::optional<Seconds>> times_if_scattered(const std::vector<Option>& options,
                                                       const Context& context) {
  const auto fabric_of = [](const Option& its) {
    return its.variant.scenario.cluster ? its.variant.scenario.cluster->fabric : std::nullopt;
  };
  std::vector<std::optional<Seconds>> times;
  if (std::ranges::count(options, fabric_of(options.front()), fabric_of) == std::ssize(options))
    return times;
  for (const Option& option : options) {
    std::optional<Seconds>& time = times.emplace_back();
    if (!option.works() || !fabric_of(option)) continue;
    if (fabric_of(option)->placement == NodePlacement::scattered) return {};
    Job job = option.result->job;
    auto cluster = std::make_shared<Cluster>(*job.cluster);
    cluster->fabric->placement = NodePlacement::scattered;
    job.cluster = cluster;
    time = Simulator(job.workload, job.cluster, context.coefficients).step_time(job);
  }
  return times;
}

Buying buying_for(const std::vector<Option>& options, OpenKeys open_keys, const CompareOptions& how,
                  const Context& context) {
  std::vector<WeightedWorkload> mix;
  for (const CompareOptions::Work& work : how.mix) {
    mix.push_back({work.name, work.weight});
    for (const Variant& variant : work.variants)
      mix.back().options.push_back(option_of(variant, open_keys, context));
  }
  if (mix.empty()) mix.emplace_back();
  mix.front().options = options;
  return buying_of(mix, how.owned, how.budget);
}

}  // namespace

Gap gap_between(const Result& faster, const Result& slower, WorkUnit unit, const Context& context) {
  const double scale = work_of(faster, unit) / work_of(slower, unit);
  Breakdown saved;
  for (const TimeCategory category : all_of<TimeCategory>())
    saved[category] = slower.breakdown[category] * scale - faster.breakdown[category];
  const Seconds total = slower.step_time * scale - faster.step_time;
  const TimeCategory largest = std::ranges::max(
      all_of<TimeCategory>(), {}, [&](TimeCategory category) { return saved[category]; });
  const std::vector<Sensitivity> sensitivities =
      sensitivities_of(slower, resource_trials(slower.job), context);
  const auto fault = faster.job.cluster->faults == slower.job.cluster->faults
                         ? std::nullopt
                         : fault_behind(total / scale, slower, sensitivities);
  Bottleneck behind = bottleneck_behind(largest, slower, sensitivities);
  if (largest == TimeCategory::compute)
    behind.limit = behind_slower_compute(faster, slower, scale).value_or(behind.limit);
  return {saved, total, fault.value_or(behind)};
}

WhatIf compare(const std::vector<Variant>& variants, const CompareOptions& how,
               const Context& context) {
  WhatIf result;
  result.curve = how.curve;
  std::vector<Option>& options = result.options;
  const bool buys = !how.owned.empty() || std::ranges::any_of(variants, has_purchase_price);
  if (!buys && how.budget)
    fail(
        {}, "`--budget` is for what is bought, and no machine has a price for that",
        "give a `purchase_price`, or for upgrades of the network alone, name the `--owned` option");
  const OpenKeys open_keys = !how.searches ? OpenKeys::defaults
                             : buys        ? OpenKeys::owners
                                           : OpenKeys::recommended;
  for (const Variant& variant : variants) {
    const Option& option = options.emplace_back(option_of(variant, open_keys, context));
    result.same_work = result.same_work && is_same_work(*option.variant.scenario.workload,
                                                        *options.front().variant.scenario.workload);
  }
  if (std::ranges::all_of(options, [](const Option& option) { return !option.result; }))
    throw InputError(*options.front().obstacle);

  result.scattered = times_if_scattered(options, context);
  if (buys || how.mix.size() > 1) result.buying = buying_for(options, open_keys, how, context);
  std::vector<const Option*> listed;
  listed.reserve(options.size());
  for (const Option& option : options) listed.push_back(&option);
  result.unit = common_unit(listed);
  const std::vector<std::size_t> working = ranking_of(options, result.unit);
  if (!working.empty()) result.winner = working.front();
  if (working.size() < 2) return result;
  result.runner_up = working[1];
  const Option& winner = options[working[0]];
  const Option& runner_up = options[working[1]];
  result.gap = gap_between(*winner.result, *runner_up.result, result.unit, context);
  Result alike = *runner_up.result;
  alike.whole_run.reset();
  alike.step_time = winner.result->step_time + result.gap->total;
  Result best = *winner.result;
  best.whole_run.reset();
  result.tie = is_tied(alike, best, Objective::time);
  if (result.buying) return result;
  if (how.searches && result.same_work) {
    const auto as_given = clear_winner_as_given(variants, context);
    if (as_given != result.winner || result.tie) result.winner_as_given = as_given;
  }
  // Two points of one curve are the same option, and only the curve's own key tells them apart.
  const bool on_one_curve = result.curve && winner.variant.series == runner_up.variant.series;
  if (how.finds_flips) {
    result.flips = flips_between(
        winner, runner_up,
        {how.searches, result.unit, on_one_curve ? result.curve->key : "", how.draws_flips},
        context);
  }
  return result;
}

}  // namespace rehearse
