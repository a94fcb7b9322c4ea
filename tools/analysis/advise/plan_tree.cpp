#include "tools/analysis/advise/plan_tree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace rehearse {
namespace {

/// In passes through a layer: about a quarter of an hour of one core.
constexpr double kMostExhaustive = 4e8;

Seconds bound_at(Level level, const Simulator& simulator, const StrategySpace& space,
                 const Job& job) {
  // Its children may recompute what it offloads, which can be faster.
  if (level < Level::plan && job.strategy.offload[Offload::activations]) {
    Job kept = job;
    kept.strategy.offload[Offload::activations] = false;
    if (job.stack.framework->offloads_projections) kept.strategy.recompute = Recompute::none;
    return bound_at(level, simulator, space, kept);
  }
  switch (level) {
    case Level::split:
      return simulator.split_bound(job);
    case Level::degrees:
      return simulator.degrees_bound(job, space.has_plain_pipeline(job));
    case Level::parallelism:
      return simulator.parallelism_bound(job, space.has_plain_pipeline(job));
    case Level::schedule:
      return simulator.quick_bound(job, {.any_sharding = true});
    case Level::laid_out_plan:
      return simulator.bound(job);
    default:
      return simulator.quick_bound(job, {.follows_schedule = level == Level::followed_plan});
  }
}

/// Every other layout has to save at least as much as the one that shards the most.
/// Infinite where nothing fits.
Seconds bound_with_savings(const Simulator& simulator, const StrategySpace& space,
                           const Job& schedule) {
  const std::vector<Job> layouts = space.layouts(schedule);
  if (layouts.size() < 2) return {};
  const Job& frugal = *std::ranges::max_element(layouts, {}, [](const Job& its) {
    return std::pair(its.strategy.sharding, its.strategy.shard_group);
  });
  if (frugal.strategy.sharding > Sharding::optimizer) return {};
  StrategySpace::Savings savings = space.fitting(frugal);
  Seconds least{std::numeric_limits<double>::infinity()};
  for (const std::vector<Job>* jobs : {&savings.plans, &savings.offloaded}) {
    for (const Job& job : *jobs) {
      if (job.strategy.recompute == frugal.strategy.recompute &&
          job.strategy.offload == frugal.strategy.offload)
        return {};
      least = std::min(least, simulator.quick_bound(job, {.any_sharding = true}));
    }
  }
  return least;
}

/// In passes through a layer.
double work_in(const StrategySpace& space, const Job& parallelism, Count layers) {
  double work = 0;
  for (const Job& schedule : space.schedules(parallelism)) {
    const PipelineShape shape = pipeline_shape(schedule);
    // A step is simulated until it repeats itself.
    const double sample = std::min(shape.micro_batches, shape.usual_sample());
    for (const Job& layout : space.layouts(schedule)) {
      const StrategySpace::Savings savings = space.fitting(layout);
      std::size_t plans = savings.plans.size();
      for (const Job& offloaded : savings.offloaded) plans += space.fitting(offloaded).plans.size();
      work += plans * (layers + shape.stages * shape.chunks) * sample;
    }
  }
  return work;
}

}  // namespace

bool PlanTree::settle(Branch& branch, const Strategy* strategy, Seconds time) const {
  if (tree_.exhaustive) return true;
  // The other keys of a split are not its plans'.
  const std::optional<Promise> promise =
      ranking_.promise_of(time, branch.order, branch.level > Level::split ? strategy : nullptr,
                          branch.level >= Level::layout);
  if (promise) branch.promise = *promise;
  return promise.has_value();
}

std::unique_ptr<Branch> PlanTree::trunk(std::uint32_t root) const {
  Branch branch{ranking_.roots()[root].bound, Level::root, {root}, nullptr};
  if (!settle(branch, nullptr, ranking_.time_of(root, branch.bound))) return nullptr;
  return std::make_unique<Branch>(std::move(branch));
}

bool PlanTree::is_wanted(const Branch& branch) const {
  return tree_.exhaustive ||
         ranking_.is_wanted(branch.promise, branch.order,
                            branch.level >= Level::layout ? branch.strategy.get() : nullptr);
}

/// Judges the size of the whole from one parallelism in a hundred or so.
void PlanTree::check_exhaustible() {
  constexpr Count kStride = 97;
  Count seen = 0;
  double work = 0;
  for (std::size_t root = 0; root < roots_.size(); ++root) {
    open(root);
    const StrategySpace& space = roots_[root]->space;
    const Count layers = layer_count(roots_[root]->job.workload->model);
    for (const Job& parallelism : space.parallelisms()) {
      if (++seen % kStride != 0) continue;
      work += kStride * layers;
      if (space.could_hold_state(parallelism) && space.could_fit(parallelism))
        work += kStride * work_in(space, parallelism, layers);
      if (work <= kMostExhaustive) continue;
      fail({}, "there are too many plans to simulate them all",
           "drop `--exhaustive`, which changes no answer, or narrow the search with `limits` or "
           "`strategy`");
    }
  }
}

void PlanTree::open(std::size_t root) {
  const SearchRoot& given = ranking_.roots()[root];
  roots_[root] = std::make_unique<const OpenRoot>(siblings_.of(given.workload, given.cluster),
                                                  given, tree_.pinned);
}

Expansion PlanTree::visit(const Branch& branch) {
  if (branch.level == Level::root) open(branch.order[0]);
  const OpenRoot& root = *roots_[branch.order[0]];
  Job job = root.job;
  if (branch.strategy) job.strategy = *branch.strategy;
  Expansion expansion;
  try {
    expand(branch, root, std::move(job), expansion);
  } catch (const sim::LimitExceeded&) {
    // Centuries a step, or millions of micro-batches that never settle: no one's best plan.
    return {};
  }
  return expansion;
}

void PlanTree::expand(const Branch& branch, const OpenRoot& root, Job job,
                      Expansion& expansion) const {
  const StrategySpace& space = root.space;
  const auto add = [&](Level level, std::vector<Job> jobs) {
    add_children(branch, level, std::move(jobs), expansion);
  };
  const bool has_stages = job.strategy.pipeline > 1;
  // Asking takes long, but less than to simulate, or to bound plans that nothing prunes.
  const bool asks = branch.level == Level::plan
                        ? ranking_.leader() == nullptr
                        : branch.level == Level::laid_out_plan && has_stages;
  if (asks && !tree_.exhaustive && !tree_.takes(ranking_.roots()[branch.order[0]], job)) return;
  switch (branch.level) {
    case Level::root:
      if (space.could_fit()) add(Level::split, space.splits());
      return add(Level::plan, space.measured_plans());
    case Level::split:
      return add(Level::degrees, space.degrees(job));
    case Level::degrees: {
      if (!space.could_hold_state(job)) return;
      std::vector<Job> parallelisms = space.parallelisms(job);
      // A larger micro-batch needs no less memory.
      parallelisms.erase(std::ranges::find_if_not(
                             parallelisms, [&](const Job& its) { return space.could_fit(its); }),
                         parallelisms.end());
      return add(Level::parallelism, std::move(parallelisms));
    }
    case Level::parallelism:
      if (has_stages) return add(Level::schedule, space.schedules(job));
      return add(Level::layout, space.layouts(job));
    case Level::schedule:
      if (const Seconds bound =
              tree_.exhaustive ? Seconds{} : bound_with_savings(root.simulator, space, job);
          bound > branch.bound) {
        Branch fitted{bound, Level::fitted_schedule, branch.order,
                      std::make_unique<Strategy>(job.strategy)};
        if (std::isfinite(bound.count()) &&
            settle(fitted, &job.strategy, ranking_.time_of(branch.order[0], bound)))
          expansion.branches.push_back(std::make_unique<Branch>(std::move(fitted)));
        return;
      }
      [[fallthrough]];
    case Level::fitted_schedule:
      return add(Level::layout, space.layouts(job));
    case Level::layout:
    case Level::offloaded_layout: {
      StrategySpace::Savings savings = space.fitting(job);
      add(Level::plan, std::move(savings.plans));
      return add(Level::offloaded_layout, std::move(savings.offloaded));
    }
    case Level::plan:
      return add(has_stages ? Level::followed_plan : Level::laid_out_plan, {job});
    case Level::followed_plan:
      return add(Level::laid_out_plan, {job});
    default:
      expansion.counts.simulated = 1;
      expansion.step_time = root.simulator.step_time(job);
      expansion.simulated = std::make_unique<Job>(std::move(job));
      expansion.order = branch.order;
  }
}

void PlanTree::add_children(const Branch& parent, Level level, std::vector<Job> jobs,
                            Expansion& expansion) const {
  const OpenRoot& root = *roots_[parent.order[0]];
  const std::size_t place = traits_of(level).place;
  if (place > 0) expansion.counts.candidates += std::ssize(jobs);
  for (std::uint32_t index = 0; index < jobs.size(); ++index) {
    Strategy& strategy = jobs[index].strategy;
    Branch child{parent.bound, level, parent.order, nullptr};
    // From 1, so that a choice that is not made comes first.
    if (place > 0) child.order[place] = index + 1;
    if (!settle(child, &strategy, parent.promise.time)) continue;
    // A plan that saves no memory is its layout.
    const bool is_known = level == Level::plan && parent.strategy &&
                          !strategy.offload[Offload::activations] &&
                          strategy.recompute == parent.strategy->recompute &&
                          strategy.offload == parent.strategy->offload;
    try {
      if (!tree_.exhaustive && !is_known)
        child.bound =
            std::max(child.bound, bound_at(level, root.simulator, root.space, jobs[index]));
    } catch (const sim::LimitExceeded&) {
      continue;
    }
    if (child.bound > parent.bound &&
        !settle(child, &strategy, ranking_.time_of(child.order[0], child.bound)))
      continue;
    child.strategy = std::make_unique<Strategy>(std::move(strategy));
    expansion.branches.push_back(std::make_unique<Branch>(std::move(child)));
  }
}

}  // namespace rehearse
