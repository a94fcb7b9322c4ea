#include "tools/analysis/advise/alternatives.hpp"

#include <algorithm>

#include "tools/analysis/predict/prediction.hpp"
#include "tools/io/what_if/change.hpp"

namespace rehearse {
namespace {

template <DeviceKind kKind>
bool is_kind(const Cluster& its) {
  return kind_of(its) == kKind;
}
bool is_amd(const Cluster& its) { return needs_rocm(accelerator_of(its)); }
bool is_arm(const Cluster& its) { return accelerator_of(its).arm_host; }
bool is_priced(const Cluster& its) { return price_of(its).has_value(); }
bool has_servers(const Cluster& its) { return its.servers.has_value(); }
bool lacks_servers(const Cluster& its) { return !its.servers; }
bool is_one_gpu(const Cluster& its) {
  return kind_of(its) == DeviceKind::gpu && device_count(its) == 1;
}

constexpr std::array<std::pair<const char*, bool (*)(const Cluster&)>, 6> kUsualOptions{
    {{"gpu", is_kind<DeviceKind::gpu>},
     {"tpu", is_kind<DeviceKind::tpu>},
     {"cpu", is_kind<DeviceKind::cpu>},
     {"one gpu", is_one_gpu},
     {"reducers", has_servers},
     {"no reducers", lacks_servers}}};

/// Among these is the fastest on a given cluster, however few plans are asked for.
Goal few_fastest() { return {Objective::time, {}, 5}; }

const RankedPlan* fastest_of(const SearchResult& found) {
  return std::ranges::min(found.ranking->best(few_fastest()), {}, &RankedPlan::time);
}

/// The fastest on the same machines, if it is clearly faster than any that is safe.
std::optional<Result> faster_but_tight(const SearchResult& found, Scenario scenario,
                                       const Context& context) {
  const RankedPlan& plan = *found.plans.front();
  if (found.eligible.fit == Fit::tight) return std::nullopt;
  const Seconds safe = scenario.cluster ? std::min(plan.time, fastest_of(found)->time) : plan.time;
  scenario.cluster = plan.job.cluster;
  scenario.strategy.sync = plan.job.strategy.sync;
  scenario.limits.deadline = safe / 1.05;
  auto faster = chosen_plan(
      scenario,
      {.eligible = Eligible{found.eligible.own_code, Fit::tight}, .finds_obstacle = false},
      context);
  return faster && faster->memory.fit() == Fit::tight ? faster : std::nullopt;
}

std::optional<Result> fastest_measured(const SearchResult& found, const Context& context) {
  std::optional<Result> best;
  for (const SearchRoot& root : found.ranking->roots()) {
    if (!root.is_measured) continue;
    for (const Job& job :
         Simulator(root.workload, root.cluster, context.coefficients).measured_jobs()) {
      Result plan = predict(job, context);
      if (plan.memory.fits() && (!best || plan.step_time < best->step_time)) best = std::move(plan);
    }
  }
  return best;
}

/// On all of a given cluster if the recommended plan leaves some out, and else on a part of it.
std::optional<Alternative> on_other_parts(const SearchResult& found, Scenario scenario,
                                          const Context& context) {
  const Count all = device_count(*scenario.cluster);
  const bool takes_all = device_count(*found.plans.front()->job.cluster) == all;
  scenario.limits = {};
  // A slow link leaves thousands of plans nearly tied. Two kinds show what it costs: those that
  // send gradients over it, and those with a stage in each site.
  std::vector<std::optional<Count>> pipelines{scenario.strategy.pipeline};
  if (!takes_all && has_long_links(*scenario.cluster) && !scenario.strategy.pipeline)
    pipelines = {1, std::max<Count>(2, site_count(*scenario.cluster))};
  std::optional<Result> plan;
  for (const std::optional<Count> pipeline : pipelines) {
    scenario.strategy.pipeline = pipeline;
    if (plan) scenario.limits.deadline = plan->time_in_all();
    auto faster = chosen_plan(
        scenario,
        {.parts = Parts::useful,
         .only = [&](const Cluster& its) { return (device_count(its) == all) != takes_all; },
         .eligible = found.eligible,
         .finds_obstacle = false},
        context);
    if (faster) plan = std::move(faster);
  }
  if (!plan) return std::nullopt;
  return Alternative{takes_all ? Merit::part_of_cluster : Merit::whole_cluster, std::move(*plan)};
}

/// A plan on fewer of a given cluster's like nodes that is about as fast, or faster.
std::optional<Result> on_fewer_nodes(const SearchResult& found, Scenario scenario,
                                     const Context& context) {
  constexpr double kAsFast = 1.03;
  const RankedPlan& plan = *found.plans.front();
  const Cluster& cluster = *plan.job.cluster;
  if (cluster.pools.size() > 1 || cluster.sites || cluster.torus || node_count(cluster) == 1)
    return std::nullopt;
  scenario.cluster = plan.job.cluster;
  scenario.limits = {};
  scenario.limits.deadline = kAsFast * plan.time;
  return chosen_plan(
      scenario, {.parts = Parts::fewer_nodes, .eligible = found.eligible, .finds_obstacle = false},
      context);
}

}  // namespace

std::vector<Result> Results::of(const std::vector<const RankedPlan*>& plans) {
  std::vector<Result> results(plans.size());
  context_.host.for_each(plans.size(), [&](std::size_t index) {
    const auto known = known_.find(plans[index]);
    results[index] = known != known_.end() ? known->second : predict(plans[index]->job, context_);
  });
  for (std::size_t index = 0; index < plans.size(); ++index)
    known_.try_emplace(plans[index], results[index]);
  return results;
}

std::optional<Result> Results::of(const RankedPlan* plan) {
  return plan != nullptr ? std::optional(of(std::vector{plan}).front()) : std::nullopt;
}

Extremes extremes_of(const SearchResult& found) {
  const RankedPlan* chosen = found.plans.front();
  Extremes ends{found.unbeaten(Objective::time), found.unbeaten(Objective::cost)};
  if (!ends.cheapest->rent) ends.cheapest = nullptr;
  // A simpler plan may rank first by one of these and yet be behind a plan that is shown beside it.
  for (const RankedPlan* plan : {found.best({Objective::value, found.usual}), chosen}) {
    if (plan != nullptr && plan->time <= ends.fastest->time * (plan == chosen ? 1.02 : 1))
      ends.fastest = plan;
    if (plan != nullptr && plan->rent && plan->cost() <= ends.cheapest->cost())
      ends.cheapest = plan;
  }
  return ends;
}

Goal without_port(const Scenario& scenario, Objective objective) {
  return {objective, [workload = scenario.workload](const Cluster& its) {
            return kind_of(its) != DeviceKind::cpu && port_to(its, *workload) == Port::none;
          }};
}

std::vector<Goal> goals_of_alternatives(const Scenario& scenario, Objective objective) {
  std::vector<Goal> goals{{objective, is_amd},
                          {objective, is_arm},
                          {objective, is_priced},
                          without_port(scenario, objective)};
  for (const auto& [option, among] : kUsualOptions) goals.push_back({objective, among});
  if (scenario.cluster) goals.push_back(few_fastest());
  return goals;
}

std::vector<Alternative> alternatives_in(const SearchResult& found, const Scenario& scenario,
                                         Results& results, const Context& context) {
  const Objective objective = found.objective;
  const RankedPlan* chosen = found.plans.front();
  const Cluster& cluster = *chosen->job.cluster;
  const bool needs_port = port_to(cluster, *scenario.workload) != Port::none;
  std::vector<const RankedPlan*> shown{chosen};
  std::vector<Alternative> rows;
  const auto add = [&](Merit merit, const RankedPlan* plan) {
    // These three are always named, even where one plan is two of them.
    if (plan == nullptr ||
        (merit > Merit::best_value ? std::ranges::count(shown, plan) > 0 : plan == chosen))
      return;
    shown.push_back(plan);
    rows.push_back({merit, *results.of(plan)});
  };
  const Extremes ends = scenario.cluster ? Extremes{} : extremes_of(found);
  const auto measure = [&](const RankedPlan* its) {
    return measure_of(objective, its->time, its->cost());
  };
  const auto add_if_better = [&](Merit merit, const HardwareFilter& among) {
    const RankedPlan* plan = found.best({objective, among});
    if (plan != nullptr && chosen->rent && ends.contains(*plan) && !among(cluster) &&
        measure(plan) < measure(chosen))
      add(merit, plan);
  };
  if (scenario.cluster) {
    if (auto other = on_other_parts(found, scenario, context)) rows.push_back(std::move(*other));
    if (auto fewer = on_fewer_nodes(found, scenario, context))
      rows.push_back({Merit::fewer_nodes, std::move(*fewer)});
    const RankedPlan* fastest = fastest_of(found);
    if (fastest->time * 1.01 < chosen->time) add(Merit::about_as_fast, fastest);
  } else {
    add(Merit::fastest, ends.fastest);
    if (found.best({objective, is_priced}) != nullptr) {
      add(Merit::cheapest, ends.cheapest);
      add(Merit::best_value, found.best({Objective::value, found.usual}));
      add(Merit::priced, chosen->rent ? nullptr : found.best({objective, is_priced}));
    }
    add(cluster.torus ? Merit::on_gpus : Merit::on_nvidia,
        needs_port ? found.best(without_port(scenario, objective)) : nullptr);
    add_if_better(Merit::on_tpus, is_kind<DeviceKind::tpu>);
    add_if_better(Merit::on_amd, is_amd);
    add_if_better(Merit::on_arm, is_arm);
  }
  if (auto measured =
          results.of(chosen)->was_tried ? std::nullopt : fastest_measured(found, context))
    rows.push_back({Merit::measured, std::move(*measured)});
  if (cluster.servers) add(Merit::without_reducers, found.best({objective, lacks_servers}));
  if (auto tight = faster_but_tight(found, scenario, context))
    rows.push_back({Merit::tight, std::move(*tight)});
  if (!scenario.cluster && scenario.workload->names_framework &&
      !framework_of(*scenario.workload).devices[DeviceKind::tpu]) {
    const Scenario ported =
        Change("workload.software.framework", "null").applied_to(scenario, context.catalog);
    if (auto plan = chosen_plan(ported, {.objective = objective, .only = is_kind<DeviceKind::tpu>},
                                context);
        plan && !plan->runs_with.empty() &&
        measure_of(objective, plan->time_in_all(), plan->cost_in_all()) < 1.5 * measure(chosen) &&
        plan->time_in_all() <= found.deadline.value_or(plan->time_in_all()))
      rows.push_back({Merit::ported, std::move(*plan)});
  }
  return rows;
}

std::vector<RuledOut> usual_options(const SearchResult& found, const Scenario& scenario,
                                    Results& results, const Context& context) {
  std::vector<RuledOut> options;
  for (const auto& [option, among] : kUsualOptions) {
    if (among(*found.plans.front()->job.cluster)) continue;
    // What the limits or the workload rule out needs no second mention.
    if (auto plan = results.of(found.best({found.objective, among})))
      options.push_back({option, false, std::move(plan), {}, scenario.limits});
  }
  const std::optional<Seconds> deadline = scenario.limits.deadline;
  if (scenario.cluster || !deadline) return options;
  Scenario later = scenario;
  later.limits.deadline = results.of(found.plans.front())->range.high(*deadline);
  auto miss = chosen_plan(later, {Objective::cost}, context);
  if (miss && miss->time_in_all() > *deadline)
    options.push_back({"a narrow miss", false, std::move(miss), {}, scenario.limits});
  return options;
}

RuledOut answer(const Question& question, Objective objective, const Context& context) {
  const auto has_count = [&](const Cluster& its) {
    return question.devices.value_or(device_count(its)) == device_count(its);
  };
  RuledOut ruled{question.option,
                 true,
                 {},
                 "nothing in the catalog offers it within the limits",
                 question.scenario.limits};
  try {
    const SearchResult found =
        search(question.scenario,
               {.objective = objective, .parts = Parts::useful, .only = has_count}, context);
    if (!found.offers.rejected.empty()) ruled.obstacle = found.offers.rejected.front().reason;
    ruled.plan = best_or_nearest(found, question.scenario, context);
  } catch (const InputError& error) {
    ruled.obstacle = error.diagnostics().front().message;
  } catch (const sim::LimitExceeded& limit) {
    ruled.obstacle = limit.what();
  }
  return ruled;
}

}  // namespace rehearse
