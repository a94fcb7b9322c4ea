#include "models/training/update_simulator.hpp"

#include <algorithm>
#include <set>

#include "models/training/bound/stage_bound.hpp"
#include "models/training/lowering/transfer_summary.hpp"

namespace rehearse {
namespace {

/// So large that what a micro-batch costs once, such as reading the weights, counts for nothing.
constexpr Count kHugeBatch = Count{1} << 24;

bool is_uniform(const Cluster& cluster) {
  return cluster.pools.size() == 1 && cluster.faults.empty();
}

}  // namespace

UpdateSimulator::UpdateSimulator(const Job& job, const Coefficients& coefficients, double slowdown,
                                 const UpdateSimulator* sibling)
    : workload_(job.workload),
      cluster_(job.cluster),
      coefficients_(coefficients),
      stack_(job.stack),
      network_(cluster_, coefficients_),
      memory_model_(sibling != nullptr
                        ? sibling->memory_model_
                        : MemoryModel(stack_, cluster_->torus.has_value(), coefficients_)),
      constants_(stack_, *cluster_, coefficients_),
      comm_bound_(*cluster_, coefficients_) {
  if (sibling == nullptr) {
    for (const Pool& pool : cluster_->pools)
      devices_.emplace_back(pool.machine, stack_, coefficients_, slowdown);
    return;
  }
  devices_ = sibling->devices_;
  costs_ = sibling->costs_;
  least_costs_ = sibling->least_costs_;
}

const LayerCosts& UpdateSimulator::costs(const Job& job) const { return costs(split_of(job)); }

const LayerCosts& UpdateSimulator::costs(const Split& split) const {
  return costs_->get(
      split, [&] { return LayerCosts(*workload_, stack_, split, devices_, coefficients_); });
}

const Layout& UpdateSimulator::layout(const Job& job) const {
  const ProcessGrid grid(job);
  return layouts_.get(
      grid, [&] { return layout_of(grid, stack_, network_, shares_of(job), coefficients_, true); });
}

Plan UpdateSimulator::plan(const Job& job, double pressure) const {
  Plan plan{job, costs(job), devices_, constants_};
  if (pressure == 0) return plan;
  Seconds work;
  for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient})
    work += plan.costs.total(phase, 0).compute;
  plan.allocator_stall = work * micro_batch_count(job) / job.strategy.pipeline *
                         coefficients_("host.allocator") * pressure * pressure;
  return plan;
}

const std::vector<double>& UpdateSimulator::shares_of(const Job& job) const {
  static const std::vector<double> kNone;
  if (job.strategy.sync != Sync::parameter_server) return kNone;
  std::call_once(has_shares_,
                 [&] { server_shares_ = server_shares(*workload_, cluster_->servers->nodes); });
  return server_shares_;
}

MemoryReport UpdateSimulator::memory(const Job& job, Fit worst) const {
  const std::vector<double>& shares = shares_of(job);
  return memory_model_.report(job, costs(job), chunks_of(job),
                              shares.empty() ? 0 : std::ranges::max(shares), worst);
}

/// Of a huge micro-batch in well shaped matrices, padded as the job's own.
const LayerCosts& UpdateSimulator::least_costs(const Job& job) const {
  Split split = split_of(job);
  split.micro_batch = kHugeBatch;
  split.longest = 0;
  split.casts = false;
  return least_costs_->get(split, [&] {
    return LayerCosts(*workload_, stack_, split, {devices_.front().without_shape_losses()},
                      coefficients_);
  });
}

WorkTimes UpdateSimulator::compute_bound(const Cluster& cluster, Count devices) const {
  if (!is_uniform(cluster) || devices < 1) return {};
  WorkTimes per_sample;
  if (workload_->model.layer_stack) {
    const LayerCosts& costs = least_costs(
        {workload_, cluster_, stack_, with_defaults({.micro_batch = 1}, stack_, *cluster_)});
    per_sample.forward = costs.total(Phase::forward, 0).compute / kHugeBatch;
    for (const Phase phase : {Phase::forward, Phase::backward, Phase::weight_gradient})
      per_sample.update += costs.total(phase, 0).compute / kHugeBatch;
  } else {
    per_sample.update = facts_of(*workload_).flops_per_sample / devices_.front().top_rate();
  }
  const double samples = static_cast<double>(update_batch(*workload_)) / devices;
  return {(per_sample.update * samples / pace_of(stack_, cluster, coefficients_) +
           constants_.per_step) *
              (1 - 1e-6),
          per_sample.forward * samples * (1 - 1e-6)};
}

Seconds UpdateSimulator::split_bound(Job job) const {
  Strategy& strategy = job.strategy;
  if (!is_uniform(*cluster_) || !workload_->model.layer_stack) return {};
  const Count tensor = strategy.tensor;
  strategy.data = network_.devices() / tensor / strategy.context;
  strategy.pipeline = strategy.expert = strategy.virtual_stages = strategy.micro_batch = 1;
  strategy.schedule = &kOneFOneB;
  strategy.shard_group = 1;
  const double share = static_cast<double>(update_batch(*workload_)) / kHugeBatch / strategy.data;
  const bool has_experts = experts_of(workload_->model) != nullptr;
  std::optional<Seconds> least;
  for (const Count inside : std::set{strategy.expert_tensor, tensor, has_experts ? 1 : tensor}) {
    strategy.expert_tensor = inside;
    for (const bool sequence_parallel : {false, true}) {
      if (sequence_parallel && tensor == 1) break;
      strategy.sequence_parallel = sequence_parallel;
      const LayerCosts& costs = least_costs(job);
      for (const bool overlaps : {false, true}) {
        if (overlaps && tensor == 1) break;
        strategy.overlap_tensor = overlaps;
        const Seconds bound = work_bound(job, costs, share, ProcessGroupKind::context,
                                         devices_.front(), constants_, comm_bound_);
        least = std::min(least.value_or(bound), bound);
      }
    }
  }
  return *least;
}

Seconds UpdateSimulator::degrees_bound(const Job& job, double bubble) const {
  if (!is_uniform(*cluster_) || !workload_->model.layer_stack) return {};
  const double share =
      bubble * update_batch(*workload_) / kHugeBatch / job.strategy.data / job.strategy.pipeline;
  const Seconds work = work_bound(job, least_costs(job), share, all_of<ProcessGroupKind>().back(),
                                  devices_.front(), constants_, comm_bound_);
  return cluster_->sites ? std::max(work, comm_bound_.step_between_sites(job, costs(job))) : work;
}

Seconds UpdateSimulator::input_time(const Job& job) const {
  const InputPipeline& input = workload_->input;
  const auto samples = static_cast<double>(update_batch(*workload_));
  Seconds time;
  if (input.bytes_per_sample && input.storage_bandwidth) {
    time = samples * *input.bytes_per_sample / *input.storage_bandwidth;
  }
  if (!input.cpu_per_sample) return time;
  for (const Pool& pool : cluster_->pools)
    time = std::max(time, *input.cpu_per_sample * samples / loader_cores(job, pool.machine));
  return time;
}

Seconds UpdateSimulator::quick_bound(const Job& job, BoundScope scope) const {
  if (!scope.any_sharding)
    return std::max(step_bound(plan(job), comm_bound_, scope), input_time(job));
  // This one has the least to update and to cast.
  Job sharded = job;
  if (!uses_servers(job.strategy.sync)) sharded.strategy.sharding = Sharding::optimizer;
  sharded.strategy.shard_group = replica_count(job.strategy) / island_count(job);
  // Traffic that is free need not be cut into buckets.
  if (!offloads(job.strategy)) sharded.strategy.overlap_gradients = false;
  return std::max(step_bound(plan(sharded), comm_bound_, scope), input_time(job));
}

Seconds UpdateSimulator::parallelism_bound(const Job& job, double bubble) const {
  // Sharding, which is still open, would spare the casts.
  Split split = split_of(job);
  split.casts = false;
  return std::max(
      rehearse::parallelism_bound(job, costs(split), devices_, constants_, comm_bound_, bubble),
      input_time(job));
}

Seconds UpdateSimulator::bound(const Job& job) const { return step_bound(plan(job), layout(job)); }

Seconds UpdateSimulator::time(const Job& job, double pressure) const {
  return run_step(plan(job, pressure), layout(job), true).time();
}

Seconds UpdateSimulator::forward_bound(const Job& job) const {
  Split split = split_of(job);
  split.casts = false;
  GridBound links(comm_bound_, job);
  PassBound pass;
  pass.add(costs(split).total(Phase::forward, 0), job, devices_.front(), constants_,
           {0, 0, 0, 0, constants_.pace},
           [&](const RankClass& /*rank*/, const CommOp& op, bool alike) {
             return links.least_time(op, alike);
           });
  // One micro-batch has to go all the way.
  const double passes =
      std::max(1.0, static_cast<double>(micro_batch_count(job)) / job.strategy.pipeline);
  return pass.time() * passes * (1 - 1e-6);
}

Seconds UpdateSimulator::forward_time(const Job& job) const {
  Plan forward = plan(job);
  forward.forward_only = true;
  forward.shape.flushes = 1;
  const auto of = [&](Count micro_batches) {
    return sim::to_seconds(sim::run(lower(forward, layout(job), micro_batches).graph).end);
  };
  // Once the pipeline is full, each micro-batch adds the same.
  const Count stages = forward.shape.stages;
  const Count all = forward.shape.micro_batches;
  if (all <= 3 * stages) return of(all);
  const Seconds two = of(2 * stages);
  return two + (two - of(stages)) * (static_cast<double>(all) / stages - 2);
}

StepTrace UpdateSimulator::trace(const Job& job, double pressure, bool fold) const {
  return trace_step(
      plan(job, pressure),
      layout_of(ProcessGrid(job), stack_, network_, shares_of(job), coefficients_, fold, true),
      input_time(job));
}

void UpdateSimulator::simulate(const Job& job, bool fold, Result& result) const {
  const Plan planned = plan(job, result.memory.pressure);
  std::optional<Layout> unfolded;
  if (!fold)
    unfolded = layout_of(ProcessGrid(job), stack_, network_, shares_of(job), coefficients_, false);
  const StepRun run = run_step(planned, fold ? layout(job) : *unfolded, fold);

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
  result.transfers = summarise_transfers(planned, layout(job));
}

}  // namespace rehearse
