#include "models/training/simulator.hpp"

#include <algorithm>
#include <set>

#include "models/training/lowering/transfer_summary.hpp"
#include "models/training/uncertainty.hpp"

namespace rehearse {
namespace {

/// So large that what a micro-batch costs once, such as reading the weights, counts for nothing.
constexpr Count kHugeBatch = Count{1} << 24;

bool is_uniform(const Cluster& cluster) {
  return cluster.pools.size() == 1 && cluster.faults.empty();
}

FlopsPerSecond total_peak(const Job& job) {
  FlopsPerSecond peak;
  for (const Pool& pool : job.cluster->pools) {
    peak += *peak_of(accelerator_of(pool), job.stack.precision) * pool.machine.device_share *
            (pool.nodes * pool.machine.devices);
  }
  return peak;
}

Plan with_allocator_stall(Plan plan, double pressure, const Coefficients& coefficients) {
  if (pressure == 0) return plan;
  Seconds work;
  for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient})
    work += plan.costs.total(phase, 0).compute;
  plan.allocator_stall = work * micro_batch_count(plan.job) / plan.job.strategy.pipeline *
                         coefficients("host.allocator") * pressure * pressure;
  return plan;
}

}  // namespace

Simulator::Simulator(std::shared_ptr<const Workload> workload,
                     std::shared_ptr<const Cluster> cluster, const Coefficients& coefficients)
    : workload_(std::move(workload)),
      cluster_(std::move(cluster)),
      coefficients_(coefficients.for_architecture(accelerator_of(*cluster_).architecture)),
      stack_(stack_for(*workload_, *cluster_)),
      network_(cluster_, coefficients_),
      memory_model_(stack_, cluster_->torus.has_value(), coefficients_),
      constants_(stack_, *cluster_, coefficients_),
      comm_bound_(*cluster_, coefficients_) {
  if (const Measurements* runs = coefficients_.measurements())
    correction_ = runs->correction_for(job({}));
  for (const Pool& pool : cluster_->pools)
    devices_.emplace_back(pool.machine, stack_, coefficients_,
                          correction_ ? correction_->slowdown() : 1);
}

Simulator::Simulator(const Simulator& sibling, std::shared_ptr<const Cluster> cluster)
    : Simulator(sibling.workload_, std::move(cluster), sibling.coefficients_) {
  costs_ = sibling.costs_;
  least_costs_ = sibling.least_costs_;
}

Job Simulator::job(const StrategyRequest& request) const {
  return {workload_, cluster_, stack_, with_defaults(request, stack_, *cluster_)};
}

std::vector<Job> Simulator::measured_jobs() const {
  std::vector<Job> jobs;
  if (!correction_) return jobs;
  for (const Strategy& its : correction_->measured_strategies())
    jobs.push_back({workload_, cluster_, stack_, its});
  return jobs;
}

const LayerCosts& Simulator::costs(const Job& job) const { return costs(split_of(job)); }

const LayerCosts& Simulator::costs(const Split& split) const {
  return costs_->get(
      split, [&] { return LayerCosts(*workload_, stack_, split, devices_, coefficients_); });
}

const Layout& Simulator::layout(const Job& job) const {
  const ProcessGrid grid(job);
  return layouts_.get(
      grid, [&] { return layout_of(grid, stack_, network_, shares_of(job), coefficients_, true); });
}

Plan Simulator::plan(const Job& job) const { return {job, costs(job), devices_, constants_}; }

Plan Simulator::timed_plan(const Job& job) const {
  return with_allocator_stall(plan(job), memory(job).pressure, coefficients_);
}

const std::vector<double>& Simulator::shares_of(const Job& job) const {
  static const std::vector<double> kNone;
  if (job.strategy.sync != Sync::parameter_server) return kNone;
  std::call_once(has_shares_,
                 [&] { server_shares_ = server_shares(*workload_, cluster_->servers->nodes); });
  return server_shares_;
}

MemoryReport Simulator::memory(const Job& job, Fit worst) const {
  const std::vector<double>& shares = shares_of(job);
  MemoryReport report = memory_model_.report(job, costs(job), chunks_of(job),
                                             shares.empty() ? 0 : std::ranges::max(shares),
                                             correction_ ? Fit::too_big : worst);
  if (correction_) correction_->correct(job, report);
  return report;
}

MemoryReport Simulator::memory(const Job& job) const { return memory(job, Fit::too_big); }

bool Simulator::fits(const Job& job, Fit fit) const { return memory(job, fit).fit() <= fit; }

/// Of a huge micro-batch in well shaped matrices, padded as the job's own.
const LayerCosts& Simulator::least_costs(const Job& job) const {
  Split split = split_of(job);
  split.micro_batch = kHugeBatch;
  split.casts = false;
  return least_costs_->get(split, [&] {
    return LayerCosts(*workload_, stack_, split, {devices_.front().without_shape_losses()},
                      coefficients_);
  });
}

Seconds Simulator::compute_bound(const Cluster& cluster) const {
  if (!is_uniform(cluster)) return {};
  Seconds per_sample;
  if (workload_->model.layer_stack) {
    const LayerCosts& costs = least_costs(job({.micro_batch = 1}));
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient})
      per_sample += costs.total(phase, 0).compute / kHugeBatch;
  } else {
    per_sample = facts_of(*workload_).flops_per_sample / devices_.front().top_rate();
  }
  const Seconds work = per_sample * workload_->global_batch / device_count(cluster);
  return corrected((work / pace_of(stack_, cluster, coefficients_) + constants_.per_step) *
                   (1 - 1e-6));
}

Seconds Simulator::split_bound(Job job) const {
  Strategy& strategy = job.strategy;
  if (!is_uniform(*cluster_) || !workload_->model.layer_stack) return {};
  const Count tensor = strategy.tensor;
  strategy.data = network_.devices() / tensor / strategy.context;
  strategy.pipeline = strategy.expert = strategy.virtual_stages = strategy.micro_batch = 1;
  strategy.schedule = &kOneFOneB;
  strategy.shard_group = 1;
  const double share = static_cast<double>(workload_->global_batch) / kHugeBatch / strategy.data;
  const bool has_experts = experts_of(workload_->model) != nullptr;
  std::optional<Seconds> least;
  for (const Count inside : std::set{strategy.expert_tensor, tensor, has_experts ? 1 : tensor}) {
    strategy.expert_tensor = inside;
    for (const bool sequence_parallel : {false, true}) {
      strategy.sequence_parallel = sequence_parallel;
      const LayerCosts& costs = least_costs(job);
      for (const bool overlaps : {false, true}) {
        strategy.overlap_tensor = overlaps;
        const Seconds bound = work_bound(job, costs, share, ProcessGroupKind::context,
                                         devices_.front(), constants_, comm_bound_);
        least = std::min(least.value_or(bound), bound);
      }
    }
  }
  return corrected(*least);
}

Seconds Simulator::degrees_bound(const Job& job) const {
  if (!is_uniform(*cluster_) || !workload_->model.layer_stack) return {};
  const double share = static_cast<double>(workload_->global_batch) / kHugeBatch /
                       job.strategy.data / job.strategy.pipeline;
  const Seconds work = work_bound(job, least_costs(job), share, all_of<ProcessGroupKind>().back(),
                                  devices_.front(), constants_, comm_bound_);
  return corrected(cluster_->sites ? std::max(work, comm_bound_.step_between_sites(job, costs(job)))
                                   : work);
}

Seconds Simulator::input_time(const Job& job) const {
  const InputPipeline& input = workload_->input;
  const auto samples = static_cast<double>(workload_->global_batch);
  Seconds time;
  if (input.bytes_per_sample && input.storage_bandwidth) {
    time = samples * *input.bytes_per_sample / *input.storage_bandwidth;
  }
  if (!input.cpu_per_sample) return time;
  for (const Pool& pool : cluster_->pools)
    time = std::max(time, *input.cpu_per_sample * samples / loader_cores(job, pool.machine));
  return time;
}

Seconds Simulator::quick_bound(const Job& job, BoundScope scope) const {
  if (!scope.any_sharding)
    return corrected(std::max(step_bound(plan(job), comm_bound_, scope), input_time(job)));
  // This one has the least to update and to cast.
  Job sharded = job;
  if (!uses_servers(job.strategy.sync)) sharded.strategy.sharding = Sharding::optimizer;
  sharded.strategy.shard_group = replica_count(job.strategy) / island_count(job);
  // Traffic that is free need not be cut into buckets.
  if (!offloads(job.strategy)) sharded.strategy.overlap_gradients = false;
  return corrected(std::max(step_bound(plan(sharded), comm_bound_, scope), input_time(job)));
}

Seconds Simulator::parallelism_bound(const Job& job) const {
  // Sharding, which is still open, would spare the casts.
  Split split = split_of(job);
  split.casts = false;
  return corrected(
      std::max(rehearse::parallelism_bound(job, costs(split), devices_, constants_, comm_bound_),
               input_time(job)));
}

Seconds Simulator::bound(const Job& job) const {
  return corrected(std::max(step_bound(plan(job), layout(job)), input_time(job)));
}

Seconds Simulator::step_time(const Job& job) const {
  if (correction_) return simulate(job).step_time;
  return std::max(run_step(timed_plan(job), layout(job), true).time(), input_time(job));
}

Job Simulator::with_best_micro_batch(Job job) const {
  std::vector<std::pair<Seconds, Count>> fitting;
  Fit best_fit = Fit::tight;
  for (const Count size : divisors_of(largest_micro_batch(job))) {
    job.strategy.micro_batch = size;
    try {
      const Fit fit = memory(job).fit();
      if (fit < best_fit) fitting.clear();
      best_fit = std::min(best_fit, fit);
      // Input time is left out, since a slow loader would make every size tie.
      if (fit == best_fit)
        fitting.emplace_back(corrected(step_bound(plan(job), layout(job))), size);
    } catch (const sim::LimitExceeded&) {
      // A larger micro-batch has fewer passes.
      if (size == largest_micro_batch(job)) throw;
    }
  }
  std::ranges::sort(fitting);
  std::optional<std::pair<Seconds, Count>> best;
  for (const auto& [least, size] : fitting) {
    if (best && least > best->first) break;
    job.strategy.micro_batch = size;
    if (fitting.size() == 1) return job;
    const std::pair timed{
        correction_ ? step_time(job) : run_step(timed_plan(job), layout(job), true).time(), size};
    if (!best || timed < *best) best = timed;
  }
  job.strategy.micro_batch = best ? best->second : 1;
  return job;
}

StepTrace Simulator::trace(const Job& job, bool fold) const {
  return trace_step(
      timed_plan(job),
      layout_of(ProcessGrid(job), stack_, network_, shares_of(job), coefficients_, fold, true),
      input_time(job));
}

Result Simulator::simulate(const Job& job, bool fold) const {
  Result result;
  result.memory = memory(job);
  const Plan planned = with_allocator_stall(plan(job), result.memory.pressure, coefficients_);
  std::optional<Layout> unfolded;
  if (!fold)
    unfolded = layout_of(ProcessGrid(job), stack_, network_, shares_of(job), coefficients_, false);
  const Layout& laid = fold ? layout(job) : *unfolded;
  const StepRun run = run_step(planned, laid, fold);

  result.job = job;
  result.facts = facts_of(*workload_);
  result.breakdown = run.breakdown();
  // What the slowest healthy device loses is no part of the work itself.
  for (const TimeCategory work :
       {TimeCategory::compute, TimeCategory::recompute, TimeCategory::optimizer}) {
    result.breakdown[TimeCategory::host] += result.breakdown[work] * (1 - constants_.pace);
    result.breakdown[work] *= constants_.pace;
  }
  // The loader works one step ahead on resources of its own, so the slower of the two sets the
  // pace.
  result.step_time = std::max(run.time(), input_time(job));
  result.breakdown[TimeCategory::input] = result.step_time - run.time();
  result.range = range_of(job, result.breakdown, coefficients_);
  result.transfers = summarise_transfers(planned, layout(job));
  result.peak = total_peak(job);
  if (const std::optional<Rent> rent = rent_of(*cluster_)) {
    result.price = rent->price;
    result.availability = rent->availability;
    result.min_term = rent->min_term;
  }
  if (correction_) correction_->correct(result);
  result.whole_run = whole_run_of(job, result.facts, result.step_time);
  return result;
}

}  // namespace rehearse
