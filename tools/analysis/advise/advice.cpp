#include "tools/analysis/advise/advice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

/// A batch that the devices cannot share out forces the model to be split, even one that fits
/// whole.
void warn_of_uneven_batch(Result& plan, const Scenario& scenario, const Context& context) {
  const Job& job = plan.job;
  const Count devices = device_count(*job.cluster);
  const Count batch = job.workload->global_batch;
  if (!scenario.cluster || generates(*job.workload) || job.cluster->pools.size() > 1 ||
      job.strategy.data == devices || batch < devices || batch % devices == 0)
    return;
  const Count below = batch / devices * devices;
  const auto even = outcome_of(
      {"workload.global_batch", below}, scenario,
      [&](const Scenario& changed) { return chosen_plan(changed, {}, context); }, context.catalog);
  if (even && even->job.strategy.data == devices)
    plan.notes.warn(NoteKind::batch,
                    fmt::format("{} devices cannot share a batch of {}, so the model has to be "
                                "split. A batch of {} or {} allows a simpler plan.",
                                devices, batch, below, below + devices));
}

/// Says what a plan loses because no export splits this model's experts, and whose gap that is.
void warn_of_whole_experts(Result& plan, const Scenario& scenario, const Context& context) {
  constexpr double kLeastSaving = 0.1;
  const Job& job = plan.job;
  if (experts_of(job.workload->model) == nullptr || job.strategy.expert > 1 ||
      generates(*job.workload) || scenario.strategy.expert ||
      kind_of(*job.cluster) != DeviceKind::gpu || device_count(*job.cluster) == 1 ||
      job.workload->finetune.method == FinetuneMethod::qlora)
    return;
  Scenario split = scenario;
  Workload workload = workload_for(Target::automodel, *scenario.workload);
  workload.model.details.runs_all_experts = false;
  split.workload = std::make_shared<const Workload>(std::move(workload));
  split.cluster = job.cluster;
  split.limits = {};
  const auto best = chosen_plan(split, {.eligible = Eligible{OwnCode::framework}}, context);
  if (!best || best->step_time > plan.step_time * (1 - kLeastSaving)) return;
  const std::vector<ValidationError> gaps =
      refusals_of(Target::automodel, best->job, context.catalog);
  const Workload& given = *scenario.workload;
  if (gaps.empty() && !given.names_framework && !given.library) return;
  plan.notes.warn(
      NoteKind::software,
      fmt::format("With expert parallelism a step would take {}, not {}. {}.",
                  time_text(best->step_time), time_text(plan.step_time),
                  gaps.empty() ? "NeMo AutoModel has it, and competes if you name no software"
                               : "But " + gaps.front().message));
}

void note_size_of_run(Result& plan, const Scenario& scenario) {
  const Cluster& cluster = *plan.job.cluster;
  if (!scenario.cluster && plan.price && device_count(cluster) > 8)
    plan.notes.assume(NoteKind::price,
                      fmt::format("the provider has {} devices free, and grants you the quota",
                                  exact_text(device_count(cluster))));
  if (!scenario.limits.deadline && plan.whole_run &&
      plan.time_in_all() > (scenario.cluster ? kLongestRun : kLongRun))
    plan.notes.warn(
        NoteKind::workload,
        fmt::format("The run takes {}, and nothing {} is much quicker.",
                    time_text(plan.time_in_all(), 2),
                    scenario.cluster ? "on this cluster" : "of its kind within the limits"));
}

/// The ranking's frontier counts handicaps. This is the part of it that holds without them.
std::vector<const RankedPlan*> frontier_of(const SearchResult& found, const Extremes& ends,
                                           bool has_cluster) {
  // On a given cluster, only servers change the price.
  std::vector<const RankedPlan*> plans =
      has_cluster ? std::vector<const RankedPlan*>{} : found.ranking->frontier();
  plans.insert(plans.end(), {found.plans.front(), ends.fastest, ends.cheapest});
  std::erase_if(plans, [&](const RankedPlan* its) { return !ends.contains(*its); });
  std::ranges::stable_sort(plans, {},
                           [](const RankedPlan* its) { return std::pair(its->time, its->cost()); });
  std::vector<const RankedPlan*> frontier;
  for (const RankedPlan* plan : plans) {
    if (frontier.empty() || plan->cost() < frontier.back()->cost()) frontier.push_back(plan);
  }
  return frontier;
}

void add_views(Advice& advice, const SearchResult& found, Results& results,
               const Context& context) {
  const Scenario& scenario = advice.scenario;
  const Objective objective = advice.objective;
  const RankedPlan* chosen = found.plans.front();
  const Extremes ends =
      scenario.cluster ? Extremes{chosen, found.best({Objective::cost})} : extremes_of(found);
  if (ends.cheapest != nullptr && ends.cheapest->rent) {
    advice.frontier = results.of(frontier_of(found, ends, scenario.cluster != nullptr));
    advice.cheapest = results.of(ends.cheapest);
    advice.best_value =
        results.of(scenario.cluster ? chosen : found.best({Objective::value, found.usual}));
  }
  if (port_to(*chosen->job.cluster, *scenario.workload) != Port::none && !scenario.cluster)
    advice.without_porting = results.of(found.best(without_port(scenario, objective)));
  advice.alternatives = alternatives_in(found, scenario, results, context);
  std::ranges::move(usual_options(found, scenario, results, context),
                    std::back_inserter(advice.ruled_out));
}

/// Each of these searches again, and they run side by side.
void add_follow_ups(Advice& advice, const SearchResult& found, Results& results,
                    Objective objective, const Context& context) {
  // `advise` searches whatever is left open.
  Scenario scenario = advice.scenario;
  scenario.describes_strategy = false;
  const Result plan = advice.plans.front();
  const Solver advised = [&](const Scenario& changed) {
    return chosen_plan(changed, as_advised(objective), context);
  };
  const Solver safe = [&](const Scenario& changed) {
    const std::optional<Result> its = advised(changed);
    return its && its->memory.fit() == Fit::safe ? its : std::nullopt;
  };
  const std::array<std::function<void()>, 5> parts{
      [&] { add_views(advice, found, results, context); },
      [&] {
        advice.also_try = suggestions_for(plan, scenario, advice.objective, advised, context);
      },
      [&] {
        if (!scenario.cluster) advice.scaling = scaling_of(plan, scenario, found.offers, context);
      },
      [&] {
        if (plan.memory.fit() != Fit::tight) return;
        advice.safe_if = first_of_each(
            ways_to_fit(scenario, plan, advice.max_devices.value_or(1), context.catalog), scenario,
            &plan.job, safe, context);
      },
      [&] {
        warn_of_uneven_batch(advice.plans.front(), scenario, context);
        warn_of_whole_experts(advice.plans.front(), scenario, context);
      }};
  context.host.for_each(parts.size(), [&](std::size_t part) { parts.at(part)(); });
}

}  // namespace

bool is_tied(const Result& plan, const Result& best, Objective objective) {
  if (objective != Objective::time && best.price && !plan.price) return false;
  const bool alike =
      accelerator_of(*plan.job.cluster).name == accelerator_of(*best.job.cluster).name;
  const double margin =
      std::pow(std::max(plan.range.width(), best.range.width()), alike ? 0.25 : 0.5);
  const auto measure = [&](const Result& its, double factor) {
    return measure_of(
        objective, its.time_in_all() * factor,
        best.price && its.price ? std::optional(*its.cost_in_all() * factor) : std::nullopt);
  };
  return measure(plan, 1) <= measure(best, margin);
}

bool deadline_at_risk(const Result& plan, const Limits& limits) {
  return limits.deadline && plan.range.high(plan.whole_run->time()) > *limits.deadline;
}

Dollars highest_cost(const Result& plan) {
  return Rent{*plan.price, plan.availability, plan.min_term}.cost_of(
      plan.range.high(plan.whole_run->time()));
}

bool budget_at_risk(const Result& plan, const Limits& limits) {
  return limits.budget && plan.price && highest_cost(plan) > *limits.budget;
}

Advice advise(const Scenario& scenario, SearchOptions options, const Context& context,
              const std::vector<Question>& why_not) {
  // A search that has no plan at the deadline gets this long to find one.
  constexpr std::chrono::milliseconds kGrace{100};
  Host host = context.host;
  host.is_cancelled = [&] {
    if (const auto deadline = context.host.deadline(); deadline && has_passed(*deadline + kGrace))
      throw OutOfTime();
    return context.host.is_cancelled && context.host.is_cancelled();
  };
  const Context limited{context.catalog, context.coefficients, host};
  options.is_survey = true;
  options.parts = Parts::useful;
  options.also = goals_of_alternatives(scenario, options.objective);

  Advice advice;
  advice.scenario = scenario;
  advice.objective = options.objective;
  try {
    const SearchResult found = search(scenario, options, limited);
    advice.objective = found.objective;
    advice.deadline = found.deadline;
    advice.own_code = found.eligible.own_code;
    advice.max_devices = found.max_devices;
    advice.rejected = found.offers.rejected;
    advice.counts = found.counts;
    advice.gap = found.gap;
    Results results(context);
    advice.plans = results.of(found.plans);
    if (!advice.plans.empty()) note_size_of_run(advice.plans.front(), scenario);
    // After a search that was cut short, the fastest plan found need not be the fastest.
    if (!advice.counts.complete) return advice;
    for (const Question& question : why_not)
      advice.ruled_out.push_back(answer(question, options.objective, limited));
    if (advice.plans.empty()) {
      static_cast<NoPlan&>(advice) = why_no_plan(found, scenario, options.objective, limited);
    } else {
      add_follow_ups(advice, found, results, options.objective, limited);
    }
    if (host.time_limit && host.time_limit->has_cut_a_search) advice.counts.complete = false;
  } catch (const OutOfTime&) {
    advice.counts.complete = false;
    if (advice.plans.empty()) advice.gap = std::numeric_limits<double>::infinity();
  }
  return advice;
}

}  // namespace rehearse
