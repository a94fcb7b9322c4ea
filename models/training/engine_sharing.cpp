#include "models/training/engine_sharing.hpp"

#include <numeric>

namespace rehearse {
namespace {

/// vLLM's default, and what verl's tuning guide allows beside a trainer.
constexpr double kShareAlone = 0.9;
constexpr double kShareBesideTrainer = 0.8;
/// verl's `update_weights_bucket_megabytes`.
constexpr Bytes kSyncBucket = 2 * kGiB;

bool is_colocated(const Job& job) {
  return trains(*job.workload) && engine_devices(job.strategy) == 0;
}

/// What a trainer holds of one model between its updates.
Bytes resting_state(const Job& job, const MemoryReport& update) {
  return update.parts[MemoryPart::weights] + update.parts[MemoryPart::optimizer] +
         (job.stack.framework->frees_gradients ? Bytes{} : update.parts[MemoryPart::gradients]);
}

/// Adds what is no part of the allocator's, whose cache gives way.
void add_beside(MemoryReport& report, MemoryPart part, Bytes bytes) {
  const Bytes freed = std::min(report.cache, bytes);
  report.cache -= freed;
  report.parts[MemoryPart::allocator] -= freed;
  report.parts[part] += bytes;
  report.device.needed += bytes - freed;
  if (part != MemoryPart::runtime) report.peak += bytes;
}

}  // namespace

EngineSharing::EngineSharing(const Workload& workload, const Coefficients& coefficients,
                             double slowdown)
    : coefficients_(coefficients),
      generator_(workload, coefficients, slowdown),
      facts_(facts_of(workload)),
      runtime_(kGiB * coefficients("runtime.engine")) {
  const std::vector<PhaseWork> phases = phases_of(workload);
  trained_models_ =
      static_cast<double>(std::ranges::count(phases, PhaseWork::Kind::train, &PhaseWork::kind));
  has_reference_ = phase_of(Role::reference, phases) != nullptr &&
                   workload.finetune.method == FinetuneMethod::full;
}

double EngineSharing::room_beside(Bytes state, const Job& job, const MemoryReport& update) const {
  const Bytes runtime = runtime_ + update.parts[MemoryPart::runtime];
  const Bytes capacity = accelerator_of(*job.cluster).memory;
  const std::optional<double> headroom = job.workload->memory_headroom;
  return 1 - (state + runtime) / capacity -
         headroom.value_or((0.05 * state + 0.5 * runtime) / capacity);
}

double EngineSharing::most_room(const Job& job) const {
  return std::min(is_colocated(job) ? kShareBesideTrainer : kShareAlone, room_beside({}, job, {}));
}

Seconds EngineSharing::transfer_time(const Job& job) const {
  const Workload& workload = *job.workload;
  if (!trains(workload) || workload.generation.engine == EngineKind::transformers) return {};
  const bool sends_all =
      workload.finetune.method == FinetuneMethod::full || job.stack.framework->merges_adapters;
  const Bytes bytes = working_width(job.stack.precision) *
                      (sends_all ? facts_.parameters : facts_.trainable_parameters);
  // Each tensor is gathered whole, converted and loaded by itself.
  const Experts* experts = experts_of(workload.model);
  const double tensors =
      layer_count(workload.model) * (10.0 + (experts != nullptr ? 3 * experts->count : 0));
  BytesPerSecond rate =
      kGigabytePerSecond * coefficients_("sync.rate", name_of(job.stack.framework->library));
  const Machine& machine = job.cluster->pools.front().machine;
  const bool is_spread =
      job.strategy.pipeline * job.strategy.expert > 1 || engine_devices(job.strategy) > 0;
  if (is_spread && node_count(*job.cluster) > 1 && machine.nics)
    rate = std::min(rate, machine.nics->total() / 2);
  return bytes / rate + kMicrosecond * coefficients_("sync.tensor") * tensors;
}

EngineSharing::Choice EngineSharing::least(const Job& job) const {
  Job unsplit = job;
  unsplit.strategy.pipeline = unsplit.strategy.expert = 1;
  const double most = most_room(job);
  return {&generator_.rollout(job, most, most), false, transfer_time(unsplit)};
}

EngineSharing::Choice EngineSharing::choose(const Job& job, const MemoryReport& update) const {
  const double most = most_room(job);
  const Seconds transfer = transfer_time(job);
  if (!is_colocated(job)) return {&generator_.rollout(job, most, most), false, transfer};
  const Bytes state = resting_state(job, update) * trained_models_;
  const auto option = [&](bool offloads) {
    const BytesPerSecond to_host =
        accelerator_of(*job.cluster).host_bandwidth * coefficients_("sync.offload");
    return Choice{
        &generator_.rollout(job, room_beside(offloads ? Bytes{} : state, job, update), most),
        offloads, transfer + (offloads ? 2 * state / to_host : Seconds{})};
  };
  const StateOffload habit = job.stack.framework->offloads_for_engine;
  if (habit != StateOffload::if_needed) return option(habit == StateOffload::always);
  return std::ranges::min({option(false), option(true)}, {}, [&](const Choice& its) {
    return std::pair(memory(job, update, its).fit(), its.time());
  });
}

MemoryReport EngineSharing::memory(const Job& job, const MemoryReport& update,
                                   const Choice& choice) const {
  const Rollout& rollout = *choice.rollout;
  const Machine& machine = job.cluster->pools.front().machine;
  const Bytes capacity = machine.accelerator->memory;
  const Bytes state = resting_state(job, update);
  const bool keeps_state = is_colocated(job) && !choice.offloads_state;
  const auto with_engine = [&](StepPhase phase, const Table<MemoryPart, Bytes>& parts) {
    MemoryReport report;
    report.parts = parts;
    report.phase = phase;
    report.parameters = update.parameters;
    report.parts[MemoryPart::runtime] =
        runtime_ + (is_colocated(job) ? update.parts[MemoryPart::runtime] : Bytes{});
    report.device = {
        std::accumulate(report.parts.values.begin(), report.parts.values.end(), Bytes{}), capacity};
    report.peak = report.device.needed - report.parts[MemoryPart::runtime];
    const Bytes trainers = report.peak - parts[MemoryPart::engine] - parts[MemoryPart::kv_cache];
    report.error = report.error_below = 0.05 * trainers + 0.5 * report.parts[MemoryPart::runtime];
    return report;
  };
  Table<MemoryPart, Bytes> parts;
  if (keeps_state) {
    parts[MemoryPart::weights] = update.parts[MemoryPart::weights] * trained_models_;
    parts[MemoryPart::optimizer] = state * trained_models_ - parts[MemoryPart::weights];
  }
  parts[MemoryPart::engine] = rollout.weights + rollout.workspace;
  parts[MemoryPart::kv_cache] = rollout.cache;
  std::vector<MemoryReport> phases{with_engine(StepPhase::generation, parts)};
  // An engine that is given too little does not start, whatever else is free.
  if (!rollout.fits && phases.back().fits())
    phases.back().device.capacity = phases.back().device.needed - parts[MemoryPart::engine] -
                                    rollout.cache + *rollout.strategy.memory * capacity;

  if (is_colocated(job)) {
    parts[MemoryPart::weights] =
        std::max(parts[MemoryPart::weights], update.parts[MemoryPart::weights]);
    parts[MemoryPart::engine] = rollout.weights;
    parts[MemoryPart::kv_cache] = {};
    // To merge adapters, TRL has DeepSpeed gather the whole model.
    const bool gathers_all =
        gathers_by_tensor(job) && job.workload->finetune.method != FinetuneMethod::full;
    parts[MemoryPart::gathered] = gathers_all
                                      ? update.parts[MemoryPart::weights] * job.strategy.shard_group
                                      : std::min(kSyncBucket, rollout.weights);
    phases.push_back(with_engine(StepPhase::weight_sync, parts));
  }
  Occupancy host{{}, machine.host_memory};
  if (trains(*job.workload)) {
    MemoryReport& training = phases.emplace_back(update);
    add_beside(training, MemoryPart::runtime, runtime_);
    if (!choice.offloads_state)
      add_beside(training, MemoryPart::optimizer, state * (trained_models_ - 1));
    const bool is_reference_on_host =
        has_reference_ && !job.stack.framework->layers.holds_reference;
    host.needed =
        update.host.needed +
        machine.devices * ((choice.offloads_state ? state * trained_models_ : Bytes{}) +
                           (is_reference_on_host ? update.parts[MemoryPart::weights] : Bytes{}));
  }
  for (MemoryReport& its : phases)
    its.has_margin = its.has_margin &&
                     leaves_margin(job, {its.held(), its.device.capacity}, its.error * (1 - 1e-9));
  MemoryReport fullest = std::ranges::max(
      phases, {}, [](const MemoryReport& its) { return std::pair(its.fit(), its.held()); });
  fullest.pressure = update.pressure;
  fullest.host = host;
  fullest.has_margin = fullest.has_margin && leaves_host_margin(job, host);
  return fullest;
}

}  // namespace rehearse
