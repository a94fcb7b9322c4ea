#include "tools/analysis/advise/no_plan.hpp"

#include <algorithm>
#include <cmath>

#include "tools/analysis/advise/plan_choice.hpp"

namespace rehearse {
namespace {

/// Up to two significant digits, so that the limit is round and still met.
double rounded_up(double value) {
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return (std::floor(value / unit) + 1) * unit;
}

Change deadline_for(const Result& plan) {
  const bool in_days = plan.time_in_all() > 2 * kDay;
  return {"limits.deadline",
          fmt::format("{:g}{}", rounded_up(plan.time_in_all() / (in_days ? kDay : kHour)),
                      in_days ? "d" : "h")};
}

Change budget_for(const Result& plan) {
  if (!plan.price) return {"limits.budget", "null"};
  return {"limits.budget",
          fmt::format("{:.15g}", rounded_up(std::max(plan.whole_cost()->count(), 0.01)))};
}

/// Tells which limit is in the way, by leaving out each in turn. Returns limits that could be met.
std::vector<Escalation> looser_limits(NoPlan& why, const SearchResult& found,
                                      const Scenario& scenario, Objective objective,
                                      const Context& context) {
  const Limits& limits = scenario.limits;
  const auto without = [&](const Change& looser, Objective by) {
    const SearchOptions options{
        .objective = by,
        .parts = Parts::useful,
        .only = objective == Objective::value ? found.usual : HardwareFilter{}};
    return chosen_plan(looser.applied_to(scenario, context.catalog), options, context);
  };
  const auto late =
      limits.deadline
          ? without(
                {"limits.deadline",
                 fmt::format("{:.0f}d", std::ceil(std::max(kLongestRun, *limits.deadline) / kDay))},
                Objective::time)
          : std::nullopt;
  const auto costly =
      limits.budget ? without({"limits.budget", "null"}, Objective::cost) : std::nullopt;
  const bool misses_deadline = limits.deadline && !costly;
  const bool misses_budget = limits.budget && !late;
  if (misses_deadline != misses_budget)
    why.obstacle = misses_deadline ? Obstacle::deadline : Obstacle::budget;

  std::vector<Escalation> ways;
  const Result fastest = why.near_misses.front();
  if (late || costly) why.near_misses.clear();
  if (late) {
    why.near_misses.push_back(*late);
    ways.push_back({deadline_for(*late)});
  }
  if (costly) {
    why.near_misses.push_back(*costly);
    ways.push_back({budget_for(*costly)});
  }
  if (ways.empty())
    ways.push_back({deadline_for(fastest) + (limits.budget ? budget_for(fastest) : Change())});
  if (limits.budget && fastest.job.cluster->pricing != Pricing::spot)
    ways.push_back({{scenario.cluster ? "cluster.pricing" : "limits.pricing", "spot"}});
  return ways;
}

void add_plans_left_out(NoPlan& why, const SearchResult& found, const Scenario& scenario,
                        const Solver& advised, const Context& context) {
  const auto helps = [&](const Escalation& changes) {
    const std::vector<Remedy> remedies =
        first_of_each({changes}, scenario, nullptr, advised, context);
    std::ranges::copy(remedies, std::back_inserter(why.remedies));
    return !remedies.empty();
  };
  why.has_longer_plan = !scenario.limits.deadline && !scenario.cluster &&
                        helps({{"limits.deadline", "180d"}, {"limits.deadline", "365d"}});
  why.has_tight_plan = found.eligible.fit == Fit::safe && helps({{"limits.memory_headroom", 0}});
  const RankedPlan* other = found.best({Objective::value});
  why.has_ported_plan =
      other != nullptr &&
      helps({{"limits.accelerators", flow_text(accelerator_of(*other->job.cluster).name)}});
}

}  // namespace

NoPlan why_no_plan(const SearchResult& found, const Scenario& scenario, Objective objective,
                   const Context& context) {
  NoPlan why{found.obstacle};
  if (auto nearest = best_or_nearest(found, scenario, context))
    why.near_misses.push_back(std::move(*nearest));
  const Count max_devices = found.max_devices.value_or(1);
  const bool is_too_big = why.obstacle == Obstacle::memory;
  std::vector<Escalation> ways;
  if (is_too_big) {
    ways = ways_to_fit(scenario, why.near_misses.front(), max_devices, context.catalog);
  } else if (why.obstacle != Obstacle::limits || scenario.limits.deadline) {
    ways = ways_to_speed_up(scenario, max_devices, context.catalog);
  }
  if (why.obstacle == Obstacle::limits)
    std::ranges::move(looser_limits(why, found, scenario, objective, context),
                      std::back_inserter(ways));
  if (why.obstacle == Obstacle::software)
    ways.push_back({{"strategy", "null"},
                    {"workload.software.framework", "null"},
                    {"workload.software.framework", "other"}});
  if (why.obstacle == Obstacle::hardware &&
      scenario.workload->finetune.method == FinetuneMethod::qlora)
    ways.push_back({{"workload.finetune.method", "lora"}});
  if (why.obstacle == Obstacle::hardware && !scenario.cluster) {
    const Node* limits = scenario.document->find("limits");
    for (const std::string key : {"pricing", "providers", "accelerators"}) {
      if (limits != nullptr && limits->find(key) != nullptr)
        ways.push_back({{"limits." + key, "null"}});
    }
  }
  if (scenario.cluster)
    ways.push_back({Change("cluster", "null") +
                    Change("limits.max_devices",
                           scenario.limits.max_devices.value_or(device_count(*scenario.cluster)))});
  if (is_too_big && !scenario.cluster && !scenario.workload->model.layer_stack)
    ways.push_back({{"limits.kinds", "cpu"}});
  const Solver advised = [&](const Scenario& changed) {
    return chosen_plan(changed, as_advised(objective), context);
  };
  why.remedies = first_of_each(ways, scenario, is_too_big ? &why.near_misses.front().job : nullptr,
                               advised, context);
  if (found.obstacle == Obstacle::limits)
    add_plans_left_out(why, found, scenario, advised, context);
  return why;
}

}  // namespace rehearse
