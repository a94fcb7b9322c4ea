#include "models/training/memory/memory.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "models/training/job/placement.hpp"
#include "models/training/memory/step_peak.hpp"

namespace rehearse {
namespace {

/// ZeRO 3 gathers, and updates, this many parameters at most (`stage3_max_live_parameters` and
/// `sub_group_size`).
constexpr double kZero3Parameters = 1e9;

/// A device's share of the weights, gradients and optimizer state of some blocks.
void add_shards(const Job& job, const Footprint& held, Table<MemoryPart, Bytes>& parts) {
  const Sharding sharding = effective_sharding(job.strategy);
  const StateWidths widths = state_widths(job);
  // DiLoCo's momentum, and the change of the weights while it is averaged.
  const Bytes outer = job.strategy.sync == Sync::diloco ? 2 * width_of(Precision::fp32) : Bytes{};
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    const auto shards = static_cast<double>(replication_of(job, group).shards);
    const auto share = [&](Sharding from) { return sharding >= from ? 1 / shards : 1; };
    const double count = held.trainable[group];
    parts[MemoryPart::weights] +=
        (count * widths.weight + held.frozen_bytes[group]) * share(Sharding::full);
    parts[MemoryPart::gradients] += count * widths.gradient * share(Sharding::gradients);
    if (job.strategy.sync != Sync::parameter_server)
      parts[MemoryPart::optimizer] +=
          count * (widths.optimizer + outer) * share(Sharding::optimizer);
  }
}

bool widens_gradients(const Job& job) {
  return job.stack.framework->widens_gradients[job.stack.precision] &&
         job.stack.weights == Weights::master &&
         state_widths(job).gradient < width_of(Precision::fp32);
}

bool keeps_frozen_inputs(const Job& job) {
  return job.stack.framework->keeps_frozen_inputs &&
         job.workload->finetune.method != FinetuneMethod::full &&
         effective_sharding(job.strategy) >= Sharding::gradients && job.strategy.shard_group > 1;
}

/// The most that one block of a chunk keeps for its backward pass.
Bytes largest_kept(const Job& job, const LayerCosts& costs, const Chunk& chunk, double factor) {
  if (job.strategy.recompute == Recompute::selective)
    return costs.footprint(chunk.blocks).largest_selective * factor;
  if (chunk.recomputed.size() == 0) return costs.footprint(chunk.blocks).largest_saved * factor;
  return std::max(
      {costs.footprint({chunk.blocks.begin, chunk.recomputed.begin}).largest_saved * factor,
       costs.footprint(chunk.recomputed).largest_input,
       costs.footprint({chunk.recomputed.end, chunk.blocks.end}).largest_saved * factor});
}

/// The parameters that a device updates.
double own_trainable(const Job& job, const Footprint& held) {
  double own = 0;
  for (const ParameterGroup group : all_of<ParameterGroup>())
    own += held.trainable[group] / replication_of(job, group).shards;
  return own;
}

/// Weights, gradients and optimizer state, and the copies that sharding and offload work on.
void add_state(const Job& job, const Footprint& held, double fp8_copies, MemoryReport& stage) {
  // XLA gathers and scatters tensor by tensor, so that about half a layer is whole at once.
  const double unit = job.cluster->torus ? 0.5 : 1;
  const Strategy& strategy = job.strategy;
  const Sharding sharding = effective_sharding(strategy);
  const StateWidths widths = state_widths(job);
  auto& parts = stage.parts;
  add_shards(job, held, parts);
  bool sharded = false;
  for (const ParameterGroup group : all_of<ParameterGroup>()) {
    stage.parameters += held.trainable[group] + held.frozen[group];
    sharded = sharded || replication_of(job, group).shards > 1;
  }
  const auto move_to_host = [&](MemoryPart part) {
    stage.host.needed += std::exchange(parts[part], {});
  };
  // As in torchft, the weights of the last outer step.
  if (strategy.sync == Sync::diloco)
    stage.host.needed += own_trainable(job, held) * width_of(Precision::fp32);
  if (strategy.offload[Offload::parameters]) move_to_host(MemoryPart::weights);
  if (strategy.offload[Offload::optimizer]) {
    stage.host.needed +=
        parts[MemoryPart::gradients] /
        (sharding == Sharding::optimizer && !offloads_gradients(job) ? strategy.shard_group : 1);
    if (offloads_gradients(job)) parts[MemoryPart::gradients] = {};
    if (widens_gradients(job))
      stage.host.needed += own_trainable(job, held) * width_of(Precision::fp32);
    move_to_host(MemoryPart::optimizer);
  }

  if ((sharded && sharding == Sharding::full) || strategy.offload[Offload::parameters]) {
    // The block at work, and the next one on its way.
    parts[MemoryPart::gathered] =
        2 * unit * (held.largest_trainable * widths.working + held.largest_frozen);
    // DeepSpeed keeps those that it will soon use again.
    if (gathers_by_tensor(job))
      parts[MemoryPart::gathered] += std::min(stage.parameters, kZero3Parameters) * widths.working;
    Bytes whole;
    for (const ParameterGroup group : all_of<ParameterGroup>())
      whole += held.trainable[group] * widths.working + held.frozen_bytes[group];
    parts[MemoryPart::gathered] = std::min(parts[MemoryPart::gathered], whole);
  } else {
    // An fp8 weight and its transpose mostly take the place of the 16-bit one, but not wholly.
    parts[MemoryPart::buffers] += fp8_copies * held.in_fp8 * width_of(Precision::fp8);
  }
  if ((sharded && sharding >= Sharding::gradients) || offloads_gradients(job)) {
    // Under FSDP, a block's gradients are made whole and then copied into what is sent.
    const Bytes made = sharded && !job.cluster->torus && job.stack.framework->frees_gradients
                           ? widths.working
                           : Bytes{};
    parts[MemoryPart::buffers] +=
        unit * held.largest_trainable * (width_of(strategy.gradient_precision) + made);
  }
  if (sharded && sharding < Sharding::full && strategy.pipeline == 1)
    parts[MemoryPart::buffers] +=
        job.stack.framework->gradient_bucket * job.stack.framework->bucket_buffers;
  // DistributedDataParallel copies them into its buckets.
  if (job.stack.framework->copies_gradients && sharding == Sharding::none &&
      replica_count(strategy) > 1)
    parts[MemoryPart::buffers] += parts[MemoryPart::gradients];
  parts[MemoryPart::weights] += held.tables.weights;
  parts[MemoryPart::gradients] += held.tables.gradients;
  parts[MemoryPart::optimizer] += held.tables.optimizer;
  stage.parameters += held.tables.parameters;
}

/// Some frameworks widen a device's own 16-bit gradients for the optimizer. By then the
/// activations are gone, so that only what exceeds them counts.
void add_widened_gradients(const Job& job, const Footprint& held, MemoryReport& stage) {
  const Strategy& strategy = job.strategy;
  if (!widens_gradients(job) || strategy.offload[Offload::optimizer] ||
      strategy.sync == Sync::parameter_server)
    return;
  double own = own_trainable(job, held);
  if (effective_sharding(strategy) == Sharding::full) own = std::min(own, kZero3Parameters);
  auto& parts = stage.parts;
  parts[MemoryPart::buffers] +=
      std::max(Bytes{}, own * width_of(Precision::fp32) - parts[MemoryPart::activations] -
                            parts[MemoryPart::logits]);
}

/// From a chip to one of its devices. They are replicas of each other, which share out the
/// micro-batch and whatever is sharded, and each hold all of the rest.
void keep_one_device(const Job& job, const Footprint& held, Count devices, MemoryReport& stage) {
  const Strategy& strategy = job.strategy;
  const Sharding sharding = effective_sharding(strategy);
  const auto share_out = [&](MemoryPart part, Sharding from, Bytes tables) {
    const Bytes rest = stage.parts[part] - tables;
    stage.parts[part] =
        rest / (sharding >= from ? devices : 1) + tables / (shards_tables(strategy) ? devices : 1);
  };
  share_out(MemoryPart::weights, Sharding::full, held.tables.weights);
  share_out(MemoryPart::gradients, Sharding::gradients, held.tables.gradients);
  share_out(MemoryPart::optimizer, Sharding::optimizer, held.tables.optimizer);
  const double samples =
      static_cast<double>(ceil_div(strategy.micro_batch, devices)) / strategy.micro_batch;
  stage.parts[MemoryPart::activations] *= samples;
  stage.parts[MemoryPart::logits] *= samples;
}

/// State is counted, and all else estimated. docs/accuracy.md has how often real runs stay inside.
Bytes error_of(const SoftwareStack& stack, const MemoryReport& stage) {
  const double share = stack.young || stack.framework->fitted_as == "other" ? 0.3 : 0.2;
  const Bytes state = stage.parts[MemoryPart::weights] + stage.parts[MemoryPart::gradients] +
                      stage.parts[MemoryPart::optimizer];
  return 0.05 * state + share * (stage.peak - state) + 0.5 * stage.parts[MemoryPart::runtime];
}

/// Autocast holds fp32 gradients, where 16-bit ones are counted.
Bytes autocast_margin(const Job& job, const Footprint& held) {
  const bool casts = job.stack.framework->autocasts && job.stack.weights == Weights::master &&
                     is_mixed(job.stack.precision) && job.strategy.sharding == Sharding::none;
  return casts ? (held.trainable[ParameterGroup::dense] + held.trainable[ParameterGroup::expert]) *
                     Bytes{2}
               : Bytes{};
}

/// NCCL has buffers for each group that a device belongs to.
Count communicator_count(const Job& job) {
  const Strategy& strategy = job.strategy;
  const Replication dense = replication_of(job, ParameterGroup::dense);
  const Count own_expert_replicas = strategy.expert > 1 ? expert_replica_count(strategy) : 1;
  const auto groups = std::ranges::count_if(
      std::array{dense.shards, dense.copies, strategy.tensor, strategy.context, strategy.pipeline,
                 strategy.expert, own_expert_replicas},
      [](Count size) { return size > 1; });
  // Beside several, there is the group of all devices.
  return groups == 0
             ? 0
             : std::max<Count>(groups + (groups > 1 ? 1 : 0), job.stack.framework->communicators);
}

/// Expandable segments map freed pages anew, and so leave few holes.
double hole_factor(const SoftwareStack& stack, const Coefficients& coefficients) {
  return stack.expandable_segments ? coefficients("allocator.expandable") : 1;
}

/// The variant of `kept.logits`.
std::string_view loss_style_of(const SoftwareStack& stack) {
  if (stack.loss == Loss::sixteen_bit && fusion_of(stack) != "eager") return "in_place";
  if (stack.loss != Loss::plain) return name_of(stack.loss);
  if (stack.framework->layers.plain_modules && fusion_of(stack) == "fused") return "kernel";
  if (stack.compiled && !stack.framework->compiles_loss) return "eager";
  return stack.framework->shifts_logits ? "shifted" : layer_style_of(stack);
}

double fullness(const Occupancy& memory) {
  constexpr Bytes kEndless{1e30};
  return memory.needed / memory.capacity.value_or(kEndless);
}

}  // namespace

bool leaves_margin(const Job& job, const Occupancy& memory, Bytes error) {
  if (!memory.capacity) return true;
  const std::optional<double> headroom = job.workload->memory_headroom;
  return memory.needed + (headroom ? *headroom * *memory.capacity : error) <= *memory.capacity;
}

bool leaves_host_margin(const Job& job, const Occupancy& host, Bytes tables) {
  return host.needed == Bytes{} ||
         leaves_margin(job, host, 0.15 * (host.needed - tables) + 0.03 * tables + 4 * kGiB);
}

Table<MemoryPart, Bytes> least_state(Job job, const Footprint& model, Sharding sharding) {
  Strategy& strategy = job.strategy;
  strategy.sharding = uses_servers(strategy.sync) ? Sharding::none : sharding;
  strategy.shard_group = replica_count(strategy);
  Table<MemoryPart, Bytes> parts;
  add_shards(job, model, parts);
  for (Bytes& part : parts.values) part = part / strategy.pipeline;
  return parts;
}

MemoryModel::MemoryModel(const SoftwareStack& stack, bool on_tpu, const Coefficients& coefficients)
    : activation_factor_(coefficients("kept.activations", on_tpu ? "tpu" : layer_style_of(stack),
                                      fusion_of(stack)) *
                         (stack.tuned ? coefficients("kept.tuned") : 1)),
      per_logit_(coefficients("kept.logits",
                              on_tpu && stack.loss == Loss::plain ? "tpu" : loss_style_of(stack),
                              stack.loss == Loss::plain ? fusion_of(stack) : "")),
      communicator_{kGiB * coefficients("runtime.communicator", "pcie"),
                    kGiB * coefficients("runtime.communicator")},
      cache_(coefficients("allocator.cache") * hole_factor(stack, coefficients)),
      live_exchanges_(coefficients("kept.exchanges")),
      cached_exchanges_(coefficients("allocator.exchanges") * hole_factor(stack, coefficients)),
      fp8_copies_(stack.fp8_weights ? 0 : coefficients("kept.fp8_weights")),
      pinned_(coefficients("kept.offloaded", stack.framework->fitted_as)) {
  for (const DeviceKind kind : all_of<DeviceKind>()) {
    slack_[kind] =
        coefficients("allocator.slack", name_of(kind)) * hole_factor(stack, coefficients);
    runtime_[kind] = kGiB * coefficients("runtime.memory", name_of(kind));
  }
}

void MemoryModel::add_activations(const Job& job, const LayerCosts& costs,
                                  const std::vector<Chunk>& chunks, const InFlight& passes,
                                  const Footprint& held, MemoryReport& stage) const {
  const PipelineShape shape = pipeline_shape(job);
  const bool selective = job.strategy.recompute == Recompute::selective;
  thread_local std::vector<Bytes> saved;
  saved.assign(shape.chunks, {});
  Bytes for_weight_gradients;
  double recomputed_trainable = 0;
  Bytes input_gradients;
  Bytes rebuilt = selective ? held.largest_dropped : Bytes{};
  const Chunk* like = nullptr;
  Footprint all;
  Footprint recomputed;
  for (Count index = 0; index < shape.chunks; ++index) {
    const Chunk& chunk = chunks[shape.position(stage.stage, index)];
    if (like == nullptr || like->recomputed.size() != chunk.recomputed.size() ||
        !costs.alike(like->blocks, chunk.blocks)) {
      like = &chunk;
      all = costs.footprint(chunk.blocks);
      recomputed = costs.footprint(chunk.recomputed);
    }
    saved[index] = (selective ? all.saved_selective : all.saved_activations) * activation_factor_;
    if (chunk.recomputed.size() == 0) continue;

    saved[index] += recomputed.saved_input - recomputed.saved_activations * activation_factor_;
    rebuilt = std::max(rebuilt, recomputed.largest_saved);
    if (keeps_frozen_inputs(job)) input_gradients += recomputed.saved_input;
    recomputed_trainable +=
        recomputed.trainable[ParameterGroup::dense] + recomputed.trainable[ParameterGroup::expert];
    // A weight gradient that is put off keeps its inputs as rebuilt, but no cheap results.
    for_weight_gradients +=
        passes.deferred(stage.stage, index) *
        std::max(Bytes{}, recomputed.saved_selective * activation_factor_ - recomputed.saved_input);
  }
  Bytes in_flight = passes.peak(stage.stage, saved);
  // The pass that hides the experts' traffic is one more of the warm-up.
  if (overlaps_experts(job.strategy) && shape.stages > 1) in_flight += saved.front();
  if (job.strategy.offload[Offload::activations]) {
    stage.host.needed += in_flight;
    Bytes largest;
    for (Count index = 0; index < shape.chunks; ++index) {
      const Chunk& chunk = chunks[shape.position(stage.stage, index)];
      largest = std::max(largest, largest_kept(job, costs, chunk, activation_factor_));
    }
    // Those of the block at work stay, with the next one's on their way.
    in_flight = std::min(in_flight, 2 * largest);
  }
  // What is rebuilt never leaves the device.
  in_flight += for_weight_gradients;
  // Each micro-batch keeps its loss until its backward pass, and then the gradient of its logits.
  const auto losses = static_cast<double>(passes.warm_up(stage.stage));
  const Count deferred = passes.deferred(stage.stage, shape.chunks - 1);
  const Bytes logits = held.logits * (per_logit_ + (losses - 1) * width_of(Precision::fp32) +
                                      deferred * working_width(job.stack.precision));
  const Bytes casts =
      split_of(job).casts ? recomputed_trainable * working_width(job.stack.precision) : Bytes{};
  const Bytes in_layer = rebuilt * activation_factor_ + held.largest_temporary + input_gradients;
  add_transients(job, held, {in_flight, logits, in_layer, casts}, stage);
}

void MemoryModel::add_overheads(const Job& job, const Machine& machine, const Footprint& held,
                                Bytes exchanged, MemoryReport& stage) const {
  const DeviceKind kind = machine.accelerator->kind;
  const Strategy& strategy = job.strategy;
  auto& parts = stage.parts;
  parts[MemoryPart::buffers] += exchanged * live_exchanges_;
  stage.peak = std::accumulate(parts.values.begin(), parts.values.end(), Bytes{});
  // Tables are allocated once, and leave no holes.
  const Bytes tables = (held.tables.weights + held.tables.gradients + held.tables.optimizer) /
                       (shards_tables(strategy) ? machine.accelerator->devices_per_chip : 1);
  const Bytes churning = stage.peak - tables;
  parts[MemoryPart::allocator] = churning * slack_[kind];
  parts[MemoryPart::runtime] = runtime_[kind];
  stage.device.capacity = device_memory(machine);
  if (stage.device.capacity)
    *stage.device.capacity = *stage.device.capacity / machine.accelerator->devices_per_chip;
  if (kind == DeviceKind::gpu) {
    parts[MemoryPart::runtime] +=
        communicator_[machine.interconnect.kind == InterconnectKind::pcie ? 0 : 1] *
        communicator_count(job);
    // Where there is room, the allocator also keeps freed blocks, above all those that another
    // stream has used. It gives them back before it fails.
    constexpr double kFullestWithCache = 0.96;
    const Bytes room = stage.device.capacity.value_or(Bytes{}) * kFullestWithCache - stage.peak -
                       parts[MemoryPart::runtime];
    // A sum is made in place, where a gather needs a new buffer each time.
    const Bytes gathered = strategy.sequence_parallel ? exchanged : exchanged / 3;
    // DeepSpeed marks gathered weights as used by a second stream, so new ones cannot take their
    // place at once.
    const Bytes weights = gathers_by_tensor(job) ? parts[MemoryPart::gathered] : Bytes{};
    const Bytes wanted = churning * cache_ + gathered * cached_exchanges_ + weights;
    stage.cache = std::max(Bytes{}, std::min(room, wanted) - parts[MemoryPart::allocator]);
    parts[MemoryPart::allocator] += stage.cache;
    // A graph has its memory planned beforehand.
    if (stage.device.capacity && !job.stack.runs_graphs)
      stage.pressure = std::clamp(1 - room / wanted, 0.0, 1.0);
  }
  stage.device.needed = stage.peak + parts[MemoryPart::allocator] + parts[MemoryPart::runtime];
  stage.tables_on_host = held.tables.on_host * machine.devices;
  if (held.tables.on_host > Bytes{}) stage.cached_share = tables / held.tables.on_host;
  stage.host = {stage.host.needed * pinned_ * machine.devices + stage.tables_on_host,
                machine.host_memory};
}

MemoryReport MemoryModel::report(const Job& job, const LayerCosts& costs,
                                 const std::vector<Chunk>& chunks, double largest_server_share,
                                 Fit worst) const {
  const Cluster& cluster = *job.cluster;
  const PipelineShape shape = pipeline_shape(job);
  Bytes exchanged;
  for (const Exchange exchange : {Exchange::tensor_reduce, Exchange::tensor_gather}) {
    const Volume& volume = costs.total(Phase::forward, 0).traffic[exchange];
    if (volume.calls > 0) exchanged = volume.bytes / volume.calls;
  }
  const InFlight passes(shape);
  MemoryReport fullest;
  Occupancy fullest_host;
  Bytes tables_on_host;
  bool has_margin = true;
  Bytes widest_top;

  const auto consider = [&](Count index, std::size_t pool) {
    const Footprint held = held_by(costs, chunks, shape, index);
    MemoryReport stage;
    stage.stage = index;
    add_state(job, held, fp8_copies_, stage);
    add_activations(job, costs, chunks, passes, held, stage);
    add_widened_gradients(job, held, stage);
    if (const Count devices = accelerator_of(cluster.pools[pool]).devices_per_chip; devices > 1)
      keep_one_device(job, held, devices, stage);
    add_overheads(job, cluster.pools[pool].machine, held, exchanged, stage);
    stage.error_below = error_of(job.stack, stage);
    stage.error = stage.error_below + autocast_margin(job, held);
    has_margin =
        has_margin && leaves_margin(job, {stage.held(), stage.device.capacity}, stage.error);
    if (fullness(stage.host) >= fullness(fullest_host)) {
      fullest_host = stage.host;
      tables_on_host = stage.tables_on_host;
    }
    // The allocator's cache would level what the stages need.
    const auto rank = [](const MemoryReport& its) {
      return fullness({its.held(), its.device.capacity});
    };
    widest_top = std::max(widest_top, stage.high());
    if (rank(stage) > rank(fullest)) fullest = stage;
  };
  if (cluster.pools.size() == 1) {
    for (Count index = 0; index < shape.stages; ++index) {
      consider(index, 0);
      fullest.has_margin = has_margin;
      if (fullest.fit() > worst) return fullest;
    }
  } else {
    for (const auto& [index, pool] : stages_on_pools(job)) consider(index, pool);
  }
  fullest.host = fullest_host;
  if (job.strategy.sync == Sync::parameter_server) {
    const Footprint& all = costs.footprint();
    const double trainable =
        all.trainable[ParameterGroup::dense] * job.strategy.tensor +
        all.trainable[ParameterGroup::expert] * job.strategy.expert * job.strategy.expert_tensor;
    const StateWidths widths = state_widths(job);
    const Servers& servers = *cluster.servers;
    fullest.server = {
        trainable * largest_server_share * (widths.weight + widths.gradient + widths.optimizer),
        (servers.colocated ? cluster.pools.front().machine : servers.machine).host_memory};
  }
  // A stage that holds a little less may have more that is uncertain.
  if (cluster.pools.size() == 1) fullest.error = widest_top - fullest.held();
  fullest.has_margin = has_margin && leaves_host_margin(job, fullest.host, tables_on_host) &&
                       leaves_host_margin(job, fullest.server);
  return fullest;
}

}  // namespace rehearse
