#include "tools/analysis/advise/strategy_space.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "models/training/batch_shares.hpp"
#include "models/training/stage_balance.hpp"
#include "tools/io/framework/supports.hpp"
#include "tools/io/scenario/generation_keys.hpp"

namespace rehearse {
namespace {

constexpr Count kMostTensor = 64;
constexpr Count kMostStages = 128;
/// A shorter piece of a sequence leaves attention too little to work on.
constexpr Count kShortestContext = 1024;

template <class Value>
std::vector<Value> unless_pinned(const std::optional<Value>& pinned, std::vector<Value> choices) {
  return pinned ? std::vector<Value>{*pinned} : std::move(choices);
}

template <class Keep>
std::vector<Count> those_where(std::vector<Count> numbers, Keep keep) {
  std::erase_if(numbers, [&](Count number) { return !keep(number); });
  return numbers;
}

bool is_power_of_two(Count number) {
  return std::has_single_bit(static_cast<std::uint64_t>(number));
}

std::vector<Embeddings> places_for_tables(const Job& job, Count replicas) {
  std::vector<Embeddings> places{Embeddings::replicated};
  if (job.workload->model.recommender() == nullptr) return places;
  if (replicas > 1) places.push_back(Embeddings::sharded);
  if (job.cluster->pools.front().machine.host_memory) places.push_back(Embeddings::host);
  return places;
}

/// Some frameworks offload only what they shard, even on one device.
Sharding sharding_for(const Offloads& offload, const Support& support) {
  if (!support.lacks(Feature::offload_unsharded)) return Sharding::none;
  if (offload[Offload::parameters]) return Sharding::full;
  return offload[Offload::optimizer] ? Sharding::optimizer : Sharding::none;
}

/// Every chunk has the same number of layers, but for one fewer beside the embedding or the output.
std::vector<Count> even_chunk_counts(Count layers, Count stages) {
  std::vector<Count> counts;
  for (Count chunks = 2; chunks * stages <= layers + 2; ++chunks) {
    if (ceil_div(layers, chunks * stages) * chunks * stages <= layers + 2) counts.push_back(chunks);
  }
  return counts;
}

}  // namespace

StrategySpace::StrategySpace(const Simulator& simulator, const StrategyRequest& pinned,
                             const SpaceRules& rules)
    : simulator_(simulator),
      pinned_(pinned),
      base_(simulator.job(pinned)),
      support_(rules.software != nullptr ? Support::for_advice(*rules.software, base_, pinned)
                                         : Support::for_search(base_, pinned)),
      devices_(device_count(*base_.cluster)),
      fit_(rules.fit) {
  // A key that means something only beside another pins that one too.
  if (pinned.recompute_layers && !pinned.recompute) pinned_.recompute = Recompute::full;
  if (pinned.virtual_stages > 1 && !pinned.schedule) pinned_.schedule = &kInterleaved;

  // A pipeline would shard only the optimizer.
  if (pinned.sharding > Sharding::optimizer && !pinned.pipeline) pinned_.pipeline = 1;
  if (rules.only_reducers) pinned_.sync = Sync::reduction_server;
  schedules_ = unless_pinned(pinned_.schedule, support_.schedules_to_search());
}

std::vector<Job> StrategySpace::splits() const {
  std::vector<Job> splits;
  if (!trains(*base_.workload) ||
      validate_engine(*base_.workload, *base_.cluster, pinned_.generation))
    return splits;
  for (const auto& engine : engine_splits(*base_.workload, *base_.cluster, pinned_.generation))
    add_splits(engine, splits);
  return splits;
}

bool StrategySpace::could_split(Count devices, Count tensor, Count context) const {
  if (devices % (tensor * context) != 0 || (tensor > 1 && support_.lacks(Feature::tensor)) ||
      (context > 1 && support_.lacks(Feature::context)))
    return false;
  if (pinned_.pipeline || pinned_.batch_shares || base_.cluster->pools.size() > 1) return true;
  const Count rest = devices / (tensor * context);
  const Count fewest_stages = rest / std::gcd(rest, update_batch(*base_.workload));
  return fewest_stages <= (support_.lacks(Feature::pipeline)
                               ? 1
                               : std::min(layer_count(base_.workload->model), kMostStages));
}

void StrategySpace::add_splits(const std::optional<EngineStrategy>& engine,
                               std::vector<Job>& splits) const {
  const Workload& workload = *base_.workload;
  const Count devices = devices_ - (engine ? engine->devices.value_or(0) : 0);
  const std::vector<Count> divisors = divisors_of(devices);
  const auto& stack = workload.model.layer_stack;
  const Count heads = stack ? splittable_heads(*stack) : 0;
  const Count length = context_length(workload);
  const auto tensors = those_where(divisors, [&](Count degree) {
    return degree <= kMostTensor && (stack ? heads % degree == 0 : is_power_of_two(degree));
  });
  const auto contexts = those_where(divisors, [&](Count degree) {
    return degree == 1 || (length % degree == 0 && length / degree >= kShortestContext);
  });
  Job job = base_;
  job.strategy.generation = engine;
  for (const Count tensor : unless_pinned(pinned_.tensor, tensors)) {
    for (const Count context : unless_pinned(pinned_.context, contexts)) {
      if (!could_split(devices, tensor, context)) continue;
      job.strategy.tensor = tensor;
      job.strategy.context = context;
      job.strategy.expert_tensor = pinned_.expert_tensor.value_or(tensor);
      splits.push_back(job);
    }
  }
}

std::vector<Job> StrategySpace::degrees(const Job& split) const {
  const Workload& workload = *base_.workload;
  const Count most = std::min(layer_count(workload.model), kMostStages);
  const Count rest = training_devices(split) / (split.strategy.tensor * split.strategy.context);
  std::vector<Job> jobs;
  StrategyRequest request = pinned_;
  request.tensor = split.strategy.tensor;
  request.context = split.strategy.context;
  request.generation = split.strategy.generation;
  for (const Count pipeline :
       unless_pinned(pinned_.pipeline,
                     those_where(divisors_of(rest), [&](Count its) { return its <= most; }))) {
    const Count data = rest / pipeline;
    if (rest % pipeline != 0 || pinned_.data.value_or(data) != data) continue;
    request.data = data;
    request.pipeline = pipeline;
    if (pinned_.batch_shares || update_batch(workload) % data == 0)
      add_expert_degrees(request, jobs);
    // Across unlike pools, a pipeline shares out its layers instead.
    if (pinned_.batch_shares || pipeline > 1 || base_.cluster->pools.size() == 1 ||
        support_.lacks(Feature::batch_shares))
      continue;
    StrategyRequest uneven = request;
    uneven.micro_batch = pinned_.micro_batch.value_or(1);
    const Job job = simulator_.job(uneven);
    if (const auto shares = balanced_shares(job, simulator_.costs(job)); !shares.empty()) {
      uneven.batch_shares = shares.front();
      add_expert_degrees(uneven, jobs);
    }
  }
  return jobs;
}

std::vector<Job> StrategySpace::parallelisms(Job degrees) const {
  std::vector<Job> jobs;
  const bool chooses_shares = !degrees.strategy.batch_shares.empty() && !pinned_.batch_shares;
  const Count batch = base_.workload->global_batch;
  for (const Count size :
       unless_pinned(pinned_.micro_batch,
                     divisors_of(chooses_shares ? batch : largest_micro_batch(degrees)))) {
    degrees.strategy.micro_batch = size;
    if (!chooses_shares) {
      jobs.push_back(degrees);
    } else if (size * degrees.strategy.data <= batch) {
      for (std::vector<Count>& shares : balanced_shares(degrees, simulator_.costs(degrees)))
        jobs.emplace_back(degrees).strategy.batch_shares = std::move(shares);
    }
  }
  return jobs;
}

std::vector<Job> StrategySpace::parallelisms() const {
  std::vector<Job> all;
  for (const Job& split : splits()) {
    for (const Job& job : degrees(split))
      std::ranges::move(parallelisms(job), std::back_inserter(all));
  }
  return all;
}

void StrategySpace::add_expert_degrees(StrategyRequest request, std::vector<Job>& jobs) const {
  const Experts* experts = experts_of(base_.workload->model);
  if (experts == nullptr) return add_variants(request, jobs);
  const Count tensor = *request.tensor;
  for (const Count expert : unless_pinned(pinned_.expert, divisors_of(experts->count))) {
    for (const Count inside :
         unless_pinned(pinned_.expert_tensor,
                       tensor > 1 ? std::vector<Count>{tensor, 1} : std::vector<Count>{1})) {
      request.expert = expert;
      request.expert_tensor = inside;
      if ((devices_ - engine_devices(request)) / *request.pipeline % (expert * inside) == 0)
        add_variants(request, jobs);
    }
  }
}

void StrategySpace::add_variants(StrategyRequest request, std::vector<Job>& jobs) const {
  const Model& model = base_.workload->model;
  const bool splits_sequence = model.layer_stack != nullptr && *request.tensor > 1;
  std::vector<std::pair<bool, Embeddings>> ways;
  for (const bool sequence_parallel :
       unless_pinned(pinned_.sequence_parallel,
                     splits_sequence ? std::vector{true, false} : std::vector{false})) {
    for (const Embeddings embeddings :
         unless_pinned(pinned_.embeddings, places_for_tables(base_, *request.data)))
      ways.emplace_back(sequence_parallel, embeddings);
  }
  std::vector<Sync> syncs{Sync::all_reduce};
  if (base_.cluster->servers) syncs = {Sync::reduction_server, Sync::parameter_server};
  if (base_.cluster->servers && base_.cluster->network) syncs.push_back(Sync::all_reduce);
  request.micro_batch = pinned_.micro_batch.value_or(1);

  for (const Sync sync : unless_pinned(pinned_.sync, syncs)) {
    request.sync = sync;
    // Servers need replicas to serve, unless the user leaves room for none.
    const bool insists =
        pinned_.sync && (pinned_.data || devices_ == 1 || pinned_.tensor || pinned_.pipeline);
    if (!insists && sync != Sync::all_reduce && *request.data * *request.context == 1) continue;
    for (const auto& [sequence_parallel, embeddings] : ways) {
      request.sequence_parallel = sequence_parallel;
      request.embeddings = embeddings;
      // Frameworks overlap tensor traffic only in its gather and scatter form.
      if (!pinned_.overlap_tensor)
        request.overlap_tensor = splits_sequence && *request.sequence_parallel;
      Job job = simulator_.job(request);
      if (!pinned_.overlap_tensor && !support_.supports(job, kLastOfDegrees))
        job.strategy.overlap_tensor = false;
      if (!validate_strategy(job) && support_.supports(job, kLastOfDegrees))
        jobs.push_back(std::move(job));
    }
  }
}

bool StrategySpace::has_plain_pipeline(const Job& parallelism) const {
  const Count stages = parallelism.strategy.pipeline;
  if (stages == 1 || pinned_.virtual_stages > 1) return false;
  const bool can_interleave = micro_batch_count(parallelism) % stages == 0;
  return std::ranges::all_of(schedules_, [&](const Schedule* its) {
    return !its->defers_weight_gradients &&
           (its->chunks == kAnyChunks ? !can_interleave : its->chunks == 1);
  });
}

std::vector<Job> StrategySpace::pipelines(const Job& parallelism) const {
  const Count stages = parallelism.strategy.pipeline;
  if (stages == 1) return {parallelism};
  const Count layers = layer_count(parallelism.workload->model);
  std::vector<std::vector<Count>> splits{{}};
  if (!pinned_.layers_per_stage) {
    std::vector<Count> balanced = balanced_split(parallelism, simulator_.costs(parallelism));
    if (balanced != even_split(layers, stages)) splits.push_back(std::move(balanced));
  }

  std::vector<Job> jobs;
  Job job = parallelism;
  for (const Schedule* schedule : schedules_) {
    job.strategy.schedule = schedule;
    std::vector<Count> chunk_counts{schedule->chunks};
    if (schedule->chunks == kAnyChunks) {
      chunk_counts = micro_batch_count(job) % stages == 0 ? even_chunk_counts(layers, stages)
                                                          : std::vector<Count>{};
    }
    for (const Count chunks : unless_pinned(pinned_.virtual_stages, chunk_counts)) {
      job.strategy.virtual_stages = chunks;
      for (const std::vector<Count>& split : unless_pinned(pinned_.layers_per_stage, splits)) {
        job.strategy.layers_per_stage =
            split.empty() && balances_stages(job) ? even_split(layers, stages) : split;
        if (chunks == 1 || split.empty() || pinned_.layers_per_stage) jobs.push_back(job);
      }
    }
  }
  return jobs;
}

std::vector<std::pair<Sharding, Count>> StrategySpace::shardings(const Job& job) const {
  const Strategy& strategy = job.strategy;
  const Count replicas = replica_count(strategy) / island_count(job);
  std::vector<Sharding> levels{replicas == 1 ? sharding_for(strategy.offload, support_)
                                             : Sharding::none};
  if (!uses_servers(strategy.sync) && (replicas > 1 || expert_replica_count(strategy) > 1)) {
    levels.push_back(Sharding::optimizer);
    if (strategy.pipeline == 1) levels.insert(levels.end(), {Sharding::gradients, Sharding::full});
  }
  // Hybrid sharding: within a scale-up domain or 8 or 64 of them, within a site, or within each
  // pool.
  const Cluster& cluster = *job.cluster;
  const Count domain = scale_up_domain_size(cluster, cluster.pools.front());
  Count together = training_devices(job) / site_count(cluster);
  for (const Pool& pool : cluster.pools)
    together = std::gcd(together, pool.nodes * pool.machine.devices);
  if (strategy.order == kDataOutermost) together /= strategy.pipeline;
  std::vector<Count> groups{replicas};
  for (const Count devices : {domain, 8 * domain, 64 * domain, together}) {
    const Count group = std::gcd(replicas, std::max<Count>(1, devices / strategy.tensor));
    if (group > 1 && std::ranges::find(groups, group) == groups.end()) groups.push_back(group);
  }
  std::vector<std::pair<Sharding, Count>> choices;
  for (const Sharding level : unless_pinned(pinned_.sharding, levels)) {
    for (const Count group : unless_pinned(pinned_.shard_group, groups)) {
      choices.emplace_back(level, group);
      if (level == Sharding::none) break;
    }
  }
  return choices;
}

std::vector<Job> StrategySpace::schedules(const Job& parallelism) const {
  const Cluster& cluster = *parallelism.cluster;
  std::vector<AxisOrder> orders{all_of<Axis>()};
  // Where the network is uneven, it can pay to keep a pipeline together instead of its replicas.
  const bool uneven = cluster.fabric || has_long_links(cluster) || !cluster.faults.empty() ||
                      cluster.pools.size() > 1;
  if (uneven && parallelism.strategy.pipeline > 1 && parallelism.strategy.data > 1) {
    orders.push_back(kDataOutermost);
  }
  std::vector<Job> jobs;
  for (Job& job : pipelines(parallelism)) {
    for (const AxisOrder& order : unless_pinned(pinned_.order, orders)) {
      job.strategy.order = order;
      if (!validate_strategy(job)) jobs.push_back(job);
    }
  }
  return jobs;
}

std::vector<Job> StrategySpace::layouts(Job schedule) const {
  std::vector<Job> jobs;
  for (const auto& choice : shardings(schedule)) {
    std::tie(schedule.strategy.sharding, schedule.strategy.shard_group) = choice;
    if (!validate_strategy(schedule) && support_.supports(schedule)) jobs.push_back(schedule);
  }
  return jobs;
}

std::vector<Job> StrategySpace::measured_plans() const {
  std::vector<Job> jobs = trains(*base_.workload) ? simulator_.measured_jobs() : std::vector{base_};
  std::erase_if(jobs, [&](const Job& job) {
    bool differs = false;
    for_each_key([&](const auto& /*key*/, const auto& pin,
                     const auto& value) { differs = differs || (pin && value != *pin); },
                 pinned_, job.strategy);
    // The type of the gradients is the user's choice, and never the search's.
    return differs || job.strategy.gradient_precision != base_.strategy.gradient_precision ||
           validate_strategy(job) || !support_.supports(job) || !fits(job);
  });
  return jobs;
}

std::optional<Count> StrategySpace::least_recomputed_layers(Job job) const {
  if (support_.lacks(Feature::partial_recompute)) return std::nullopt;
  const Strategy& strategy = job.strategy;
  const Count all = strategy.layers_per_stage.empty() || strategy.virtual_stages > 1
                        ? ceil_div(layer_count(job.workload->model), strategy.pipeline)
                        : std::ranges::max(strategy.layers_per_stage);
  Count too_few = 0;
  Count enough = all;
  while (enough - too_few > 1) {
    job.strategy.recompute_layers = std::midpoint(too_few, enough);
    (fits(job) ? enough : too_few) = *strategy.recompute_layers;
  }
  if (support_.lacks(Feature::partial_chunk_recompute))
    enough = ceil_div(enough, strategy.virtual_stages) * strategy.virtual_stages;
  return enough < all ? std::optional(enough) : std::nullopt;
}

void StrategySpace::add_least_recompute(Job job, Table<Recompute, bool>& found,
                                        std::vector<Job>& jobs) const {
  const auto add_if_fitting = [&](Recompute kind) {
    job.strategy.recompute = kind;
    if (found[kind] || !support_.supports(job) || !fits(job)) return false;
    jobs.push_back(job);
    return found[kind] = true;
  };
  // Where recomputation is pinned and also needed, its layers are searched as if it were not
  // pinned.
  if (pinned_.recompute == Recompute::full && !pinned_.recompute_layers &&
      !found[Recompute::full] && fits(job)) {
    Job without = job;
    without.strategy.recompute = Recompute::none;
    if (!fits(without)) job.strategy.recompute_layers = least_recomputed_layers(job);
  }
  const bool fits_as_it_is = add_if_fitting(job.strategy.recompute);
  // What is recomputed need not cross to the host, which can be slower than recomputing it.
  const bool moves_activations = job.strategy.offload[Offload::activations];
  if (pinned_.recompute || (fits_as_it_is && !moves_activations)) return;
  if (moves_activations) add_if_fitting(Recompute::full);
  job.strategy.recompute = Recompute::full;
  if (!fits_as_it_is && support_.supports(job) && fits(job)) {
    Job& fewest = jobs.emplace_back(job);
    fewest.strategy.recompute_layers = least_recomputed_layers(job);
    found[Recompute::full] = true;
  }
  add_if_fitting(Recompute::selective);
}

void StrategySpace::add_more_recompute(std::vector<Job>& jobs) const {
  if (pinned_.recompute_layers || pinned_.recompute.value_or(Recompute::full) != Recompute::full)
    return;
  // What the update leaves is the engine's, whose cache may be worth recomputing for.
  if (keeps_engine_awake(base_) && !jobs.empty() && std::ranges::none_of(jobs, [](const Job& its) {
        return its.strategy.recompute == Recompute::full && !its.strategy.recompute_layers;
      })) {
    Job whole = jobs.front();
    whole.strategy.recompute = Recompute::full;
    whole.strategy.recompute_layers.reset();
    if (support_.supports(whole) && fits(whole)) jobs.push_back(std::move(whole));
  }
  const auto is_nearly_full = [&](const Job& job) { return simulator_.memory(job).pressure > 0; };
  const auto least = std::ranges::find_if(jobs, [](const Job& job) {
    return job.strategy.recompute == Recompute::none || job.strategy.recompute_layers;
  });
  if (least == jobs.end() || !is_nearly_full(*least)) return;
  Job job = *least;
  Strategy& strategy = job.strategy;
  const auto add = [&] {
    if (support_.supports(job) && fits(job)) jobs.push_back(job);
  };
  if (std::exchange(strategy.recompute, Recompute::selective) == Recompute::none) add();
  strategy.recompute = Recompute::full;
  const Count all = ceil_div(layer_count(job.workload->model), strategy.pipeline);
  const Count step = support_.lacks(Feature::partial_chunk_recompute) ? strategy.virtual_stages : 1;
  if (support_.lacks(Feature::partial_recompute)) return;
  for (Count layers = strategy.recompute_layers.value_or(0) + step; layers < all; layers += step) {
    strategy.recompute_layers = layers;
    add();
    if (!is_nearly_full(job)) return;
  }
}

StrategySpace::Savings StrategySpace::fitting(const Job& layout) const {
  Savings savings;
  Table<Recompute, bool> found;
  add_least_recompute(layout, found, savings.plans);
  if (!layout.strategy.offload[Offload::activations]) add_more_recompute(savings.plans);
  if (found[layout.strategy.recompute] || !may_offload()) return savings;
  const auto is_legal = [&](const Job& job) {
    return !validate_strategy(job) && support_.supports(job);
  };
  Job job = layout;
  job.strategy.offload[Offload::activations] = true;
  if (is_legal(job)) add_least_recompute(job, found, savings.plans);
  if (offloads(layout.strategy)) return savings;
  for (const Offloads& offload : {Offloads{{true, false, false}}, Offloads{{false, true, false}},
                                  Offloads{{true, true, false}}}) {
    job.strategy.offload = offload;
    if (replica_count(job.strategy) == 1 && !pinned_.sharding)
      job.strategy.sharding = sharding_for(offload, support_);
    if (is_legal(job)) savings.offloaded.push_back(job);
  }
  return savings;
}

bool StrategySpace::knows_memory() const {
  return device_memory(base_.cluster->pools.front().machine) && base_.cluster->pools.size() == 1 &&
         !pinned_.offload;
}

bool StrategySpace::could_hold_state(const Job& job, Sharding most) const {
  const Machine& machine = base_.cluster->pools.front().machine;
  const LayerCosts& costs = simulator_.costs(job);
  const Table<MemoryPart, Bytes> parts = least_state(job, costs.footprint(), most);
  const bool offloads = may_offload() && !support_.lacks(Feature::offload);
  const Bytes all = std::accumulate(parts.values.begin(), parts.values.end(), Bytes{});
  const Bytes resident =
      !offloads
          ? all
          : (support_.lacks(Feature::offload_parameters) ? parts[MemoryPart::weights] : Bytes{}) +
                (job.stack.framework->offloads_gradients ? Bytes{} : parts[MemoryPart::gradients]);
  const Bytes capacity = *device_memory(machine);
  return resident <= capacity &&
         all <= capacity + (offloads ? *machine.host_memory / machine.devices : Bytes{});
}

bool StrategySpace::could_hold_state(const Job& degrees) const {
  // The most sharding may hold wider weights than the next.
  return !knows_memory() || could_hold_state(degrees, Sharding::optimizer) ||
         (!support_.lacks(Feature::zero2) && could_hold_state(degrees, Sharding::gradients)) ||
         (!support_.lacks(Feature::zero3) && could_hold_state(degrees, Sharding::full));
}

bool StrategySpace::could_fit() const {
  if (generates(*base_.workload) &&
      validate_engine(*base_.workload, *base_.cluster, pinned_.generation))
    return false;
  // Parameter servers would hold the optimizer's.
  if (base_.cluster->servers && pinned_.sync != Sync::reduction_server) return true;
  return !knows_memory() || !trains(*base_.workload) ||
         could_hold_state(simulator_.job({.micro_batch = 1,
                                          .sync = Sync::all_reduce,
                                          .gradient_precision = pinned_.gradient_precision}),
                          Sharding::full);
}

bool StrategySpace::could_fit(const Job& parallelism) const {
  if (!knows_memory()) return true;
  const LayerCosts& costs = simulator_.costs(parallelism);
  return costs.footprint().largest_temporary <=
         *device_memory(parallelism.cluster->pools.front().machine);
}

Job StrategySpace::most_frugal(Job parallelism) const {
  Strategy& strategy = parallelism.strategy;
  if (!pinned_.sharding && !uses_servers(strategy.sync) && replica_count(strategy) > 1)
    strategy.sharding =
        support_.lacks(Feature::zero3)
            ? (support_.lacks(Feature::zero1) ? Sharding::none : Sharding::optimizer)
            : Sharding::full;
  if (!pinned_.recompute) strategy.recompute = Recompute::full;
  return parallelism;
}

}  // namespace rehearse
