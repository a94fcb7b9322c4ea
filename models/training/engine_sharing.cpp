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
         (is_plain_loop(job.stack) ? Bytes{} : update.parts[MemoryPart::gradients]);
}

/// As in `MemoryModel`. The engine's own share is exact.
Bytes margin_for(Bytes state, Bytes runtime) { return 0.05 * state + 0.5 * runtime; }

/// `generate` of Transformers runs in the trainer's process.
bool is_trainers_own(const Workload& workload) {
  return trains(workload) && workload.generation.engine == EngineKind::transformers;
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
      runtime_(is_trainers_own(workload) ? Bytes{} : kGiB * coefficients("runtime.engine")) {
  const std::vector<PhaseWork> phases = phases_of(workload);
  trained_models_ =
      static_cast<double>(std::ranges::count(phases, PhaseWork::Kind::train, &PhaseWork::kind));
  has_reference_ = phase_of(Role::reference, phases) != nullptr &&
                   workload.finetune.method == FinetuneMethod::full;
}

double EngineSharing::room_beside(Bytes held, Bytes margin, const Job& job) const {
  const Bytes capacity = accelerator_of(*job.cluster).memory;
  return 1 - (held + runtime_) / capacity -
         job.workload->memory_headroom.value_or((margin + margin_for({}, runtime_)) / capacity);
}

double EngineSharing::most_room(const Job& job) const {
  const bool is_beside = is_colocated(job) && !is_trainers_own(*job.workload);
  return std::min(is_beside ? kShareBesideTrainer : kShareAlone, room_beside({}, {}, job));
}

Bytes EngineSharing::shared_weights(const Job& job, const MemoryReport& update) const {
  const bool is_gathered =
      effective_sharding(job.strategy) == Sharding::full && job.strategy.shard_group > 1;
  if (!is_trainers_own(*job.workload) || is_gathered || !is_colocated(job)) return {};
  return std::min(update.parts[MemoryPart::weights], least(job).rollout->weights);
}

Seconds EngineSharing::transfer_time(const Job& job) const {
  const Workload& workload = *job.workload;
  if (!trains(workload) || is_trainers_own(workload)) return {};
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
  if (keeps_engine_awake(job)) {
    const Bytes held = update.held() + state - resting_state(job, update);
    return {&generator_.rollout(job, room_beside(held, update.error, job), most), false, transfer};
  }
  const auto option = [&](bool offloads) {
    const BytesPerSecond to_host =
        accelerator_of(*job.cluster).host_bandwidth * coefficients_("sync.offload");
    const Bytes kept = offloads ? Bytes{} : state - shared_weights(job, update);
    const Bytes runtime = update.parts[MemoryPart::runtime];
    return Choice{
        &generator_.rollout(job, room_beside(kept + runtime, margin_for(kept, runtime), job), most),
        offloads, transfer + (offloads ? 2 * state / to_host : Seconds{})};
  };
  if (const auto& engine = job.strategy.generation; engine && engine->offload_trainer)
    return option(*engine->offload_trainer);
  const StateOffload habit = job.stack.framework->offloads_for_engine;
  if (habit != StateOffload::if_needed) return option(habit == StateOffload::always);
  return std::ranges::min(option(false), option(true), {}, [&](const Choice& its) {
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
        runtime_ + (is_colocated(job) || phase == StepPhase::log_probs
                        ? update.parts[MemoryPart::runtime]
                        : Bytes{});
    report.device = {
        std::accumulate(report.parts.values.begin(), report.parts.values.end(), Bytes{}), capacity};
    report.peak = report.device.needed - report.parts[MemoryPart::runtime];
    const Bytes trainers = report.peak - parts[MemoryPart::engine] - parts[MemoryPart::kv_cache];
    report.error = report.error_below = margin_for(trainers, report.parts[MemoryPart::runtime]);
    return report;
  };
  Table<MemoryPart, Bytes> parts;
  if (keeps_state) {
    parts[MemoryPart::weights] = update.parts[MemoryPart::weights] * trained_models_;
    parts[MemoryPart::optimizer] = state * trained_models_ - parts[MemoryPart::weights];
  }
  if (keeps_state) parts[MemoryPart::weights] -= shared_weights(job, update);
  parts[MemoryPart::engine] = rollout.weights + rollout.workspace;
  parts[MemoryPart::kv_cache] = rollout.cache;
  std::vector<MemoryReport> phases{with_engine(StepPhase::generation, parts)};
  // An engine that is given too little does not start, whatever else is free.
  if (!rollout.fits && phases.back().fits())
    phases.back().device.capacity = phases.back().device.needed - parts[MemoryPart::engine] -
                                    rollout.cache + *rollout.strategy.memory * capacity;

  if (is_colocated(job) && !is_trainers_own(*job.workload)) {
    parts[MemoryPart::weights] =
        std::max(parts[MemoryPart::weights], update.parts[MemoryPart::weights]);
    if (!keeps_engine_awake(job)) {
      parts[MemoryPart::engine] = rollout.weights;
      parts[MemoryPart::kv_cache] = {};
    }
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
    if (keeps_engine_awake(job)) {
      add_beside(training, MemoryPart::engine, rollout.weights + rollout.workspace);
      add_beside(training, MemoryPart::kv_cache, rollout.cache);
    }
    const bool is_reference_on_host =
        has_reference_ && !job.stack.framework->layers.holds_reference;
    // FSDP fetches it layer by layer, and Megatron all at once, in place of the activations.
    if (is_reference_on_host && !choice.offloads_state &&
        effective_sharding(job.strategy) != Sharding::full) {
      Table<MemoryPart, Bytes> scoring = training.parts;
      scoring[MemoryPart::activations] = scoring[MemoryPart::allocator] =
          scoring[MemoryPart::runtime] = {};
      scoring[MemoryPart::weights] += update.parts[MemoryPart::weights];
      phases.push_back(with_engine(StepPhase::log_probs, scoring));
    }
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
