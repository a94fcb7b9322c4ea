#include "tools/analysis/trial/trial.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tools/analysis/measured/similarity.hpp"
#include "tools/analysis/predict/prediction.hpp"
#include "tools/io/text/words.hpp"

namespace rehearse {
namespace {

TrialCost cost_of_trial(const std::vector<Result>& plans) {
  // To start the processes, and to build and compile the model.
  constexpr Seconds kStartOfPlan{120};
  const Result& first = plans.front();
  const Count steps =
      trial_steps(std::ranges::max_element(plans, {}, &Result::step_time)->step_time);
  Seconds time = first.job.workload->overheads.startup;
  for (const Result& plan : plans) time += kStartOfPlan + plan.step_time * steps;
  return {time, first.price ? std::optional(*first.price * time) : std::nullopt};
}

/// The recommended plan, the best of each other set of degrees on its cluster, and its own degrees
/// with other micro-batches and recomputation. Of those that are tight, only the faster ones.
std::vector<Result> rivals_of(const Result& best, Target target, Scenario scenario,
                              std::size_t count, const Context& context) {
  scenario.cluster = best.job.cluster;
  scenario.limits = {};
  scenario.strategy.sync = best.job.strategy.sync;
  std::vector<Result> plans{best};
  const auto add = [&](const Scenario& asked, Fit fit, std::size_t top) {
    const SearchResult found = search(asked,
                                      {.objective = Objective::time,
                                       .top = top,
                                       .target = target,
                                       .eligible = Eligible{OwnCode::none, fit}},
                                      context);
    for (const RankedPlan* its : found.plans) {
      Result plan = predict(its->job, context);
      const auto is_same = [&](const Result& other) {
        return PlanFeatures(other.job) == PlanFeatures(plan.job) &&
               WorkFeatures(other.job) == WorkFeatures(plan.job);
      };
      // A risk of running out of memory, or another framework to install, has to promise a gain.
      const bool gains_nothing = (plan.memory.fit() > best.memory.fit() ||
                                  plan.job.stack.framework != best.job.stack.framework) &&
                                 plan.step_time > 0.99 * best.step_time;
      if (!gains_nothing && !plan.was_tried && std::ranges::none_of(plans, is_same))
        plans.push_back(std::move(plan));
    }
  };
  add(scenario, best.memory.fit(), 2 * count);
  add(scenario, Fit::tight, 1);
  const Strategy& own = best.job.strategy;
  Scenario near = scenario;
  near.strategy.tensor = own.tensor;
  near.strategy.context = own.context;
  near.strategy.pipeline = own.pipeline;
  near.strategy.expert = own.expert;
  for (const Count size : divisors_of(best.job.workload->global_batch / own.data)) {
    if (scenario.strategy.micro_batch || size > 4 * own.micro_batch || 4 * size < own.micro_batch)
      continue;
    near.strategy.micro_batch = size;
    for (const Fit fit : {Fit::safe, Fit::tight}) add(near, fit, 1);
  }
  if (!scenario.strategy.recompute && plans.size() < count) {
    near.strategy.micro_batch = own.micro_batch;
    near.strategy.recompute = own.recompute == Recompute::full ? Recompute::none : Recompute::full;
    add(near, Fit::safe, 1);
  }
  return plans;
}

/// On random tokens of the full length, and with the same work for each replica on fewer nodes.
/// Nothing where the plan cannot run so.
std::optional<Result> as_tried(const Result& plan, Target target, Count nodes,
                               const Context& context) {
  Job job = plan.job;
  auto workload = std::make_shared<Workload>(*job.workload);
  workload->mean_seq_len.reset();
  workload->packing = false;
  // Samples of one length would get a newer kernel than the real ones.
  if (workload->model.layer_stack) workload->attention = job.stack.attention;
  if (experts_of(workload->model) != nullptr) workload->routing = Routing::even;
  job.workload = workload;
  if (nodes < node_count(*job.cluster)) {
    auto cluster = std::make_shared<Cluster>(*job.cluster);
    cluster->pools.front().nodes = nodes;
    cluster->faults.clear();
    cluster->sites.reset();
    Strategy& strategy = job.strategy;
    const Count replica = devices_per_replica(strategy);
    if (cluster->network || device_count(*cluster) % replica != 0) return std::nullopt;
    const Count data = device_count(*cluster) / replica;
    workload->global_batch = workload->global_batch / strategy.data * data;
    set_data_degree(strategy, data, strategy.context, workload->global_batch);
    job.cluster = cluster;
  }
  job.stack = stack_for(*job.workload, *job.cluster);
  if (validate_strategy(job) || !refusals_of(target, job, context.catalog).empty())
    return std::nullopt;
  Result tried = predict(job, context);
  return tried.memory.fits() ? std::optional(std::move(tried)) : std::nullopt;
}

std::vector<std::string> caveats_of(const TrialRun& trial) {
  const Result& whole = trial.whole_plans.front();
  const Workload& workload = *whole.job.workload;
  const Count nodes = node_count(*trial.plans.front().job.cluster);
  std::vector<std::string> caveats;
  if (nodes < node_count(*whole.job.cluster)) {
    caveats.push_back(fmt::format(
        "On {} of {} nodes, each replica has its real work, so this settles the speed of the "
        "kernels and of the "
        "traffic within a replica. It does not settle {}, or slow nodes among many{}.",
        nodes, node_count(*whole.job.cluster),
        nodes == 1 ? "the network between nodes" : "the exchange of gradients at full size",
        whole.job.strategy.sharding != Sharding::none
            ? ". State is sharded over fewer devices, so memory is fuller than it will be"
            : ""));
  }
  if (experts_of(workload.model) != nullptr && workload.routing == Routing::learned)
    caveats.emplace_back(
        "Random weights route tokens almost evenly. Real routing is uneven, slower and needs more "
        "memory, which stays a prediction.");
  if (workload.mean_seq_len || workload.packing)
    caveats.emplace_back(
        "Every sample has the full length. That shows the worst memory, and the time of your "
        "shorter samples follows from it.");
  if (!trial.files.stand_in.empty()) caveats.push_back(trial.files.stand_in);
  caveats.emplace_back(
      "It reads no data and saves nothing, so it times neither your loader nor checkpoints.");
  return caveats;
}

std::string too_few_nodes(const Result& best, Target target, Count nodes, const Context& context) {
  const Count all = node_count(*best.job.cluster);
  for (const Count more : divisors_of(all)) {
    if (more > nodes && more < all && as_tried(best, target, more, context))
      return fmt::format("The recommended plan does not fit or divide on {}. Try `--nodes {}`.",
                         plural(nodes, "node"), more);
  }
  return nodes < all ? "The recommended plan needs all its nodes. Drop `--nodes`."
                     : "The recommended plan does not fit with every sample at the full length, as "
                       "a trial has them.";
}

}  // namespace

TrialRun trial_of(const Scenario& scenario, Objective objective, const TrialOptions& options,
                  const Context& context) {
  const SearchResult found = search(scenario, as_advised(objective), context);
  if (found.plans.empty())
    return {.refusal = "There is no plan to try. `rehearse advise` says why."};
  const Result best = predict(found.plans.front()->job, context);
  const std::optional<Target> target = trial_target(best);
  if (!target)
    return {.refusal =
                "A trial runs Transformers (without GPTQ), PyTorch, Megatron-LM, torchtitan or "
                "NeMo AutoModel on "
                "GPUs or CPUs of one type, without DiLoCo or generation, and the recommended plan "
                "is none of "
                "these. Run its export for a few "
                "steps, and "
                "give the step time to `--measured`."};
  const Count all = node_count(*best.job.cluster);
  if (options.nodes > all)
    fail({},
         fmt::format("`--nodes` is {}, and the recommended plan has {}", options.nodes,
                     plural(all, "node")),
         "ask for fewer, or set `cluster.nodes`");
  const Count nodes = options.nodes > 0 ? options.nodes : all;
  if (!as_tried(best, *target, nodes, context))
    return {.refusal = too_few_nodes(best, *target, nodes, context)};

  const auto is_tight = [&](const Result& its) { return its.memory.fit() > best.memory.fit(); };
  std::vector<Result> rivals = rivals_of(best, *target, scenario, options.plans, context);
  std::ranges::stable_sort(rivals.begin() + 1, rivals.end(), {}, &Result::step_time);
  std::vector<Result> whole;
  std::vector<Result> tried;
  for (Result& plan : rivals) {
    // One tight plan is enough, since such plans tend to fail together.
    if (is_tight(plan) && std::ranges::any_of(whole, is_tight)) continue;
    if (auto its = as_tried(plan, *target, nodes, context)) {
      tried.push_back(std::move(*its));
      whole.push_back(std::move(plan));
    }
  }
  std::vector<std::size_t> taken{0};
  if (const auto tight = std::ranges::find_if(whole, is_tight);
      options.plans > 1 && tight != whole.end())
    taken.push_back(tight - whole.begin());
  TrialRun trial;
  for (const std::size_t place : worth_trying(whole, taken, options.plans)) {
    trial.plans.push_back(tried[place]);
    trial.whole_plans.push_back(whole[place]);
  }
  trial.cost = cost_of_trial(trial.plans);
  trial.files = write_trial(*target, trial.plans, trial.cost.time, context.catalog);
  trial.caveats = caveats_of(trial);
  return trial;
}

std::optional<TrialCost> trial_worth_offering(const Result& plan) {
  constexpr double kMostShare = 0.1;
  if (!plan.whole_run || plan.was_tried || !trial_target(plan)) return std::nullopt;
  // A trial on fewer nodes measures a plan that is like it.
  if (plan.measured_runs > 0 && plan.range.width() < 1.1) return std::nullopt;
  const TrialCost cost = cost_of_trial(std::vector(kTrialPlans, plan));
  return cost.time < kMostShare * plan.whole_run->time() ? std::optional(cost) : std::nullopt;
}

}  // namespace rehearse
