#include "tools/analysis/advise/advice.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "tools/analysis/advise/relaxations.hpp"
#include "tools/io/framework/frameworks.hpp"

namespace rehearse {
namespace {

void add_cheap_plans(Advice& advice) {
  if (advice.frontier.empty()) return;
  advice.cheapest = advice.frontier.back();
  advice.best_value = *std::ranges::find_if(advice.frontier, [&](const Result& plan) {
    return *plan.cost_per_step() <= kBestValuePremium * *advice.cheapest->cost_per_step();
  });
}

void add_plan_without_porting(Advice& advice, FollowUpSearch& follow_up) {
  const auto runs_as_is = [&](const Cluster& cluster) {
    return !porting_to(cluster, *follow_up.scenario().workload);
  };
  if (runs_as_is(*advice.plans.front().job.cluster)) return;
  const Shortlist found = follow_up.among(runs_as_is, advice.plans);
  if (!found.plans.empty()) advice.without_porting = found.plans.front();
}

void add_whole_run_plans(Advice& advice, FollowUpSearch& follow_up) {
  const Result& first = advice.plans.front();
  if (!first.whole_run) return;
  if (!advice.limits.are_met_by(first.whole_run->time(), first.price)) {
    for (const Result& plan : follow_up.with_overheads().plans) advice.within_limits_in_all = plan;
  }
  const auto consider = [&](const Result& plan) {
    if (plan.price && plan.memory.fits() &&
        advice.limits.are_met_by(*plan.total_time(), plan.price) &&
        (!advice.cheapest_in_all || *plan.whole_cost() < *advice.cheapest_in_all->whole_cost()))
      advice.cheapest_in_all = plan;
  };
  std::ranges::for_each(advice.frontier, consider);
  std::ranges::for_each(advice.plans, consider);
  for (const Alternative& alternative : advice.alternatives) {
    if (!alternative.asked) consider(*alternative.plan);
  }
}

void add_follow_ups(Advice& advice, const Scenario& scenario, const SearchOptions& options,
                    const Context& context, const std::vector<Question>& why_not) {
  FollowUpSearch follow_up(scenario, advice.assumed_max_devices, options, context);
  for (const Question& question : why_not)
    advice.alternatives.push_back(answer(question, options.objective, follow_up));
  if (advice.launch.nearest) {
    Shortlist missed;
    missed.near_misses = {*advice.launch.nearest};
    missed.assumed_max_devices = advice.launch.max_devices;
    advice.remedies = relaxations_for(missed, follow_up);
  } else if (advice.plans.empty() && !advice.launch.plan) {
    advice.remedies = relaxations_for(advice, follow_up);
  }
  if (!advice.plans.empty()) {
    std::ranges::move(usual_alternatives(advice, follow_up),
                      std::back_inserter(advice.alternatives));
    add_whole_run_plans(advice, follow_up);
    if (advice.chose_hardware) {
      add_plan_without_porting(advice, follow_up);
      advice.scaling = scaling_of(options.objective == Objective::cost && advice.cheapest
                                      ? advice.frontier.front()
                                      : advice.plans.front(),
                                  follow_up);
    }
  }
  advice.counts += follow_up.counts();
}

}  // namespace

bool is_tied(const Result& plan, const Result& best, Objective objective) {
  const bool by_cost = objective == Objective::cost && best.price;
  if (by_cost && !plan.price) return false;
  const bool alike =
      accelerator_of(*plan.job.cluster).name == accelerator_of(*best.job.cluster).name;
  const double margin =
      std::pow(std::max(plan.range_factor, best.range_factor), alike ? 0.25 : 0.5);
  return by_cost ? *plan.cost_per_step() <= *best.cost_per_step() * margin
                 : plan.step_time <= best.step_time * margin;
}

bool deadline_at_risk(const Result& plan, const Limits& limits) {
  return limits.deadline && plan.whole_run->time() * plan.range_factor > *limits.deadline;
}

bool budget_at_risk(const Result& plan, const Limits& limits) {
  return limits.budget && plan.price && *plan.whole_cost() * plan.range_factor > *limits.budget;
}

std::optional<std::string> porting_to(const Cluster& cluster, const Workload& workload) {
  const Accelerator& device = accelerator_of(cluster);

  if (device.kind == DeviceKind::tpu) {
    if (framework_of(workload).devices[DeviceKind::tpu]) return std::nullopt;
    return workload.names_framework ? "the code has to be ported to XLA"
                                    : "PyTorch code has to be ported to JAX or PyTorch/XLA";
  }
  if (std::ranges::count(workload.needs, Need::custom_ops) == 0) return std::nullopt;
  if (device.kind == DeviceKind::cpu) return "custom GPU kernels have to be rewritten for CPUs";
  if (device.architecture.starts_with("cdna")) return "CUDA kernels have to be ported to ROCm";
  return std::nullopt;
}

Advice advise(const Scenario& scenario, const SearchOptions& options, const Context& context,
              const std::vector<Question>& why_not) {
  require_searchable(scenario);
  // A search that has no plan at the deadline gets this long to find one.
  constexpr std::chrono::milliseconds kGrace{60};
  Host host = context.host;
  SearchOptions ranking = options;
  ranking.shows_best = true;
  std::atomic<bool> is_refused = false;
  host.is_cancelled = [&] {
    if (options.deadline && has_passed(*options.deadline + kGrace)) throw OutOfTime();
    return is_refused || (context.host.is_cancelled && context.host.is_cancelled());
  };
  // The other half is for the plan to launch.
  if (options.deadline && host.threads == 1)
    *ranking.deadline -= (*options.deadline - std::chrono::steady_clock::now()) / 2;
  const Context limited{context.catalog, context.coefficients, host};
  std::optional<Shortlist> ranked;
  std::optional<PlanToLaunch> launch;
  context.host.for_each(2, [&](std::size_t part) {
    try {
      if (part == 0) ranked = shortlist(scenario, ranking, limited);
      if (part == 1)
        launch = plan_to_launch(scenario,
                                {.objective = options.objective,
                                 .exhaustive = options.exhaustive,
                                 .deadline = options.deadline},
                                limited);
    } catch (const OutOfTime&) {
      // The other part may have an answer.
    } catch (...) {
      // Only the first part stops the other, so that its error is the one that is reported.
      if (part == 0) is_refused = true;
      throw;
    }
  });

  Advice advice;
  if (ranked) static_cast<Shortlist&>(advice) = std::move(*ranked);
  if (launch) advice.launch = std::move(*launch);
  advice.limits = scenario.limits;
  advice.chose_hardware = !scenario.cluster;
  advice.objective = options.objective;
  advice.counts += advice.launch.counts;
  advice.gap = std::max(advice.gap, advice.launch.gap);
  if (!ranked || !launch) advice.counts.complete = false;
  if (!advice.counts.complete && advice.plans.empty() && (!launch || !advice.launch.plan))
    advice.gap = std::numeric_limits<double>::infinity();
  add_cheap_plans(advice);
  // These run to their end, or not at all.
  ranking.deadline.reset();
  ranking.shows_best = false;
  try {
    if (advice.counts.complete) add_follow_ups(advice, scenario, ranking, limited, why_not);
  } catch (const OutOfTime&) {
    advice.counts.complete = false;
  }
  return advice;
}

}  // namespace rehearse
