#include "models/training/simulator.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "models/training/uncertainty.hpp"

namespace rehearse {
namespace {

FlopsPerSecond total_peak(const Job& job) {
  FlopsPerSecond peak;
  for (const Pool& pool : job.cluster->pools) {
    peak += *peak_of(accelerator_of(pool), job.stack.precision) * pool.machine.device_share *
            (pool.nodes * pool.machine.devices);
  }
  return peak;
}

std::unique_ptr<const Correction> correction_for(const Job& job, const Coefficients& coefficients) {
  const Measurements* runs = coefficients.measurements();
  return runs != nullptr ? runs->correction_for(job) : nullptr;
}

double slowdown_of(const std::unique_ptr<const Correction>& correction) {
  return correction ? correction->slowdown() : 1;
}

double bubble_of(const Job& job, bool is_plain) {
  return is_plain && job.strategy.batch_shares.empty()
             ? least_bubble(job.strategy.pipeline, micro_batch_count(job))
             : 1;
}

}  // namespace

std::vector<std::optional<EngineStrategy>> engine_splits(
    const Workload& workload, const Cluster& cluster, const std::optional<EngineStrategy>& pinned) {
  std::vector<std::optional<EngineStrategy>> splits{pinned};
  if (workload.rl.staleness == 0 || (pinned && pinned->devices)) return splits;
  const Count devices = device_count(cluster);
  const Count unit = node_count(cluster) > 1 ? cluster.pools.front().machine.devices : 1;
  EngineStrategy apart = pinned.value_or(EngineStrategy{});
  std::set<Count> counts;
  for (const Count quarters : {1, 2, 3}) counts.insert(devices / unit * quarters / 4 * unit);
  for (const Count count : counts) {
    apart.devices = count;
    if (count > 0 && count % apart.tensor.value_or(1) == 0 && count % apart.expert.value_or(1) == 0)
      splits.emplace_back(apart);
  }
  return splits;
}

Simulator::Simulator(std::shared_ptr<const Workload> workload,
                     std::shared_ptr<const Cluster> cluster, const Coefficients& coefficients,
                     const Simulator* sibling)
    : workload_(std::move(workload)),
      cluster_(std::move(cluster)),
      coefficients_(coefficients.for_architecture(accelerator_of(*cluster_).architecture)),
      stack_(stack_for(*workload_, *cluster_)),
      phases_(phases_of(*workload_)),
      correction_(correction_for(job({}), coefficients_)),
      updates_(job({}), coefficients_, slowdown_of(correction_),
               sibling != nullptr ? &sibling->updates_ : nullptr) {
  if (generates(*workload_))
    engines_ = sibling != nullptr ? sibling->engines_
                                  : std::make_shared<const EngineSharing>(*workload_, coefficients_,
                                                                          slowdown_of(correction_));
}

Simulator::Simulator(std::shared_ptr<const Workload> workload,
                     std::shared_ptr<const Cluster> cluster, const Coefficients& coefficients)
    : Simulator(std::move(workload), std::move(cluster), coefficients, nullptr) {}

Simulator::Simulator(const Simulator& sibling, std::shared_ptr<const Cluster> cluster)
    : Simulator(sibling.workload_, std::move(cluster), sibling.coefficients_, &sibling) {}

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

template <class Use>
decltype(auto) Simulator::on_update(const Job& job, Use use) const {
  if (engine_devices(job.strategy) == 0) return use(updates_, job);
  Job update = job;
  update.strategy.generation.reset();
  const UpdateSimulator& simulator = *updates_beside_.get(engine_devices(job.strategy), [&] {
    update.cluster =
        std::make_shared<const Cluster>(first_devices(*cluster_, training_devices(job)));
    return std::make_unique<const UpdateSimulator>(update, coefficients_, slowdown_of(correction_),
                                                   &updates_);
  });
  update.cluster = simulator.cluster();
  return use(simulator, update);
}

const LayerCosts& Simulator::costs(const Job& job) const { return updates_.costs(job); }

Seconds Simulator::input_time(const Job& job) const { return updates_.input_time(job); }

MemoryReport Simulator::memory(const Job& job, Fit worst) const {
  MemoryReport report;
  if (trains(*workload_))
    report = on_update(job, [&](const UpdateSimulator& its, const Job& update) {
      return its.memory(update, correction_ ? Fit::too_big : worst);
    });
  if (engines_ && (correction_ || report.fit() <= worst))
    report = engines_->memory(job, report, engines_->choose(job, report));
  if (correction_) correction_->correct(job, report);
  return report;
}

MemoryReport Simulator::memory(const Job& job) const { return memory(job, Fit::too_big); }

bool Simulator::fits(const Job& job, Fit fit) const { return memory(job, fit).fit() <= fit; }

std::optional<EngineSharing::Choice> Simulator::engine_of(const Job& job) const {
  if (!engines_) return std::nullopt;
  if (!trains(*workload_)) return engines_->choose(job, {});
  return engines_->choose(job, on_update(job, [](const UpdateSimulator& its, const Job& update) {
                            return its.memory(update, Fit::too_big);
                          }));
}

PhaseTimes Simulator::phases_with(WorkTimes times,
                                  const std::optional<EngineSharing::Choice>& engine) const {
  if (engine) {
    times.generation = engine->rollout->time;
    times.weight_sync = engine->weight_sync;
    times.rewards = workload_->rl.reward_time +
                    kMicrosecond * coefficients_("sync.response") * workload_->global_batch;
  }
  return phase_times(phases_, *workload_, times);
}

Seconds Simulator::step_bound_from(const Job& job, WorkTimes times) const {
  const Seconds step =
      engines_ ? step_time_of(phases_with(times, engines_->least(job)), job) * (1 - 1e-9)
               : times.update;
  return correction_ ? step * correction_->least_factor() : step;
}

template <class Bound>
Seconds Simulator::step_bound_by(const Job& job, bool is_coarse, Bound bound) const {
  if (!trains(*workload_)) return step_bound_from(job, {});
  return step_bound_from(
      job, on_update(job, [&](const UpdateSimulator& its, const Job& update) {
        WorkTimes times{bound(its, update)};
        if (engines_)
          times.forward = is_coarse ? its.compute_bound(*cluster_, training_devices(job)).forward
                                    : its.forward_bound(update);
        return times;
      }));
}

Seconds Simulator::compute_bound(const Cluster& cluster,
                                 const std::optional<EngineStrategy>& pinned) const {
  // It does not outlive the cluster.
  Job job{workload_, {std::shared_ptr<const Cluster>(), &cluster}, stack_, {}};
  std::optional<Seconds> least;
  for (const std::optional<EngineStrategy>& split : engine_splits(*workload_, cluster, pinned)) {
    job.strategy.generation = split;
    const Seconds bound =
        step_bound_from(job, updates_.compute_bound(cluster, training_devices(job)));
    least = std::min(least.value_or(bound), bound);
  }
  return *least;
}

Seconds Simulator::split_bound(const Job& job) const {
  return step_bound_by(job, true, std::mem_fn(&UpdateSimulator::split_bound));
}

Seconds Simulator::degrees_bound(const Job& job, bool is_plain) const {
  return step_bound_by(job, true, [&](const UpdateSimulator& its, const Job& update) {
    return its.degrees_bound(update, bubble_of(update, is_plain));
  });
}

Seconds Simulator::parallelism_bound(const Job& job, bool is_plain) const {
  return step_bound_by(job, false, [&](const UpdateSimulator& its, const Job& update) {
    return its.parallelism_bound(update, bubble_of(update, is_plain));
  });
}

Seconds Simulator::quick_bound(const Job& job, BoundScope scope) const {
  return step_bound_by(job, false, [&](const UpdateSimulator& its, const Job& update) {
    return its.quick_bound(update, scope);
  });
}

Seconds Simulator::bound(const Job& job) const {
  // Of a whole plan, all but the update is quick to know.
  if (engines_ && trains(*workload_)) {
    const WorkTimes times = on_update(job, [](const UpdateSimulator& its, const Job& update) {
      return WorkTimes{its.bound(update), its.forward_time(update)};
    });
    return step_time_of(phases_with(times, engine_of(job)), job) *
           (correction_ ? correction_->least_factor() : 1);
  }
  return step_bound_by(job, false, [](const UpdateSimulator& its, const Job& update) {
    return std::max(its.bound(update), its.input_time(update));
  });
}

Seconds Simulator::simulated_time(const Job& job, Seconds least_update) const {
  WorkTimes times;
  if (trains(*workload_)) {
    const double pressure = memory(job).pressure;
    times = on_update(job, [&](const UpdateSimulator& its, const Job& update) {
      return WorkTimes{std::max(its.time(update, pressure), least_update),
                       engines_ ? its.forward_time(update) : Seconds{}};
    });
  }
  return engines_ ? step_time_of(phases_with(times, engine_of(job)), job) : times.update;
}

Seconds Simulator::step_time(const Job& job) const {
  return correction_ ? simulate(job).step_time : simulated_time(job, input_time(job));
}

Job Simulator::with_best_micro_batch(Job job) const {
  if (!trains(*workload_)) return job;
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
        fitting.emplace_back(step_bound_by(job, false, std::mem_fn(&UpdateSimulator::bound)), size);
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
    const std::pair timed{correction_ ? step_time(job) : simulated_time(job, {}), size};
    if (!best || timed < *best) best = timed;
  }
  job.strategy.micro_batch = best ? best->second : 1;
  return job;
}

StepTrace Simulator::trace(const Job& job, bool fold) const {
  StepTrace trace;
  if (trains(*workload_))
    trace = on_update(job, [&](const UpdateSimulator& its, const Job& update) {
      return its.trace(update, memory(job).pressure, fold);
    });
  return engines_ ? with_phases(std::move(trace), uncorrected(job, fold).breakdown) : trace;
}

Result Simulator::uncorrected(const Job& job, bool fold) const {
  Result result;
  result.job = job;
  result.memory = memory(job);
  result.facts = facts_of(*workload_);
  WorkTimes times;
  if (trains(*workload_))
    times = on_update(job, [&](const UpdateSimulator& its, const Job& update) {
      its.simulate(update, fold, result);
      return WorkTimes{result.step_time, engines_ ? its.forward_time(update) : Seconds{}};
    });
  const std::optional<EngineSharing::Choice> engine = engine_of(job);
  result.phases = phases_with(times, engine);
  if (!engine) return result;
  result.rollout = *engine->rollout;
  result.job.strategy.generation = engine->rollout->strategy;
  result.tail = engines_->tail_of(*engine->rollout, job);
  result.offloads_state = engine->offloads_state;
  result.step_time = step_time_of(result.phases, job);
  result.breakdown = breakdown_of(result.phases, job, result.breakdown, result.tail);
  return result;
}

Result Simulator::simulate(const Job& job, bool fold) const {
  Result result = uncorrected(job, fold);
  result.range = range_of(job, result.breakdown, coefficients_);
  result.peak = total_peak(job);
  if (const std::optional<Rent> rent = rent_of(*cluster_)) {
    result.price = rent->price;
    result.availability = rent->availability;
    result.min_term = rent->min_term;
  }
  if (correction_) {
    const Seconds simulated = result.step_time;
    correction_->correct(result);
    for (Seconds& time : result.phases.values) time *= result.step_time / simulated;
  }
  result.whole_run = whole_run_of(job, result.facts, result.step_time);
  return result;
}

}  // namespace rehearse
