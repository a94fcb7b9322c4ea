#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "models/collective/operation.hpp"
#include "models/hardware/accelerator.hpp"
#include "models/hardware/cluster.hpp"
#include "models/schedule/schedule.hpp"
#include "models/workload/workload.hpp"

namespace rehearse {

enum class Sharding : std::uint8_t { none, optimizer, gradients, full };
constexpr auto names_of(Sharding /*tag*/) {
  return spelled("none", "optimizer", "gradients", "full");
}

enum class Recompute : std::uint8_t { none, selective, full };
constexpr auto names_of(Recompute /*tag*/) { return spelled("none", "selective", "full"); }

enum class Offload : std::uint8_t { optimizer, parameters, activations };
constexpr auto names_of(Offload /*tag*/) {
  return spelled("optimizer", "parameters", "activations");
}
using Offloads = Table<Offload, bool>;

enum class Sync : std::uint8_t { all_reduce, reduction_server, parameter_server, diloco };
constexpr auto names_of(Sync /*tag*/) {
  return spelled("all_reduce", "reduction_server", "parameter_server", "diloco");
}
constexpr bool uses_servers(Sync sync) {
  return sync == Sync::reduction_server || sync == Sync::parameter_server;
}

enum class Embeddings : std::uint8_t { replicated, sharded, host };
constexpr auto names_of(Embeddings /*tag*/) { return spelled("replicated", "sharded", "host"); }

enum class Axis : std::uint8_t { tensor, context, data, pipeline };
constexpr auto names_of(Axis /*tag*/) { return spelled("tensor", "context", "data", "pipeline"); }
/// Innermost first.
using AxisOrder = std::array<Axis, kCountOf<Axis>>;

/// It keeps each replica together, and so within a site or a pool.
inline constexpr AxisOrder kDataOutermost{Axis::tensor, Axis::context, Axis::pipeline, Axis::data};

/// The keys of `strategy.generation`. The simulator gives those that are open, but `devices` and
/// `max_sequences`, the fastest values that fit.
struct EngineStrategy {
  std::optional<Count> devices{};
  std::optional<Count> tensor{};
  std::optional<Count> expert{};
  std::optional<double> memory{};
  std::optional<Count> max_sequences{};
  std::optional<bool> offload_trainer{};

  auto operator<=>(const EngineStrategy&) const = default;
};

/// The keys of `strategy`, each either settled (`Value` is the identity) or perhaps left open.
template <template <class> class Value>
struct StrategyKeys {
  Value<Count> data{};
  Value<Count> tensor{};
  Value<Count> pipeline{};
  Value<Count> context{};
  Value<Count> expert{};
  Value<Count> expert_tensor{};
  Value<Count> micro_batch{};
  /// The samples of one replica in each pool; empty for equal shares.
  Value<std::vector<Count>> batch_shares{};
  Value<const Schedule*> schedule{};
  Value<Count> virtual_stages{};
  /// Absent for one.
  std::optional<Count> pipeline_flushes{};
  /// Empty for an even split.
  Value<std::vector<Count>> layers_per_stage{};
  Value<AxisOrder> order{};
  Value<Algorithm> collective{};
  Value<Sharding> sharding{};
  Value<Count> shard_group{};
  Value<bool> sequence_parallel{};
  Value<Recompute> recompute{};
  /// Absent for all of them.
  std::optional<Count> recompute_layers{};
  Value<Offloads> offload{};
  Value<Sync> sync{};
  /// `with_defaults` gives them to DiLoCo alone.
  std::optional<Count> sync_steps{};
  std::optional<Precision> sync_precision{};
  Value<Precision> gradient_precision{};
  Value<bool> overlap_gradients{};
  Value<bool> overlap_tensor{};
  /// Absent for no.
  std::optional<bool> overlap_experts{};
  Value<Embeddings> embeddings{};
  Value<ExpertDispatch> expert_dispatch{};
  std::optional<EngineStrategy> generation{};
};

template <class Type>
using Settled = Type;

using Strategy = StrategyKeys<Settled>;
using StrategyRequest = StrategyKeys<std::optional>;

/// How a key of `strategy` is spelled, and what it is when a scenario leaves it out.
template <class Type>
struct StrategyKey {
  std::string_view name;
  /// `with_defaults` works out those that depend on other keys.
  Type usual{};
  /// The range of a count, or of each in a list.
  Count least = 1;
  Count most = 0;
  /// Beside its own name, for flags and the headings of a table.
  std::string_view short_name{};
};

/// Calls `visit(key, field...)` with that field of each strategy. Defaults, reading, writing, the
/// schema, short names and pins all follow from these rows.
template <class Visit, class... Strategies>
void for_each_key(Visit visit, Strategies&... s) {
  using Number = StrategyKey<Count>;
  using Flag = StrategyKey<bool>;
  constexpr Count kMostDegree = 65536;
  visit(Number{"data", 1, 1, kMaxDevices, "dp"}, s.data...);
  visit(Number{"tensor", 1, 1, kMostDegree, "tp"}, s.tensor...);
  visit(Number{"pipeline", 1, 1, 4096, "pp"}, s.pipeline...);
  visit(Number{"context", 1, 1, kMostDegree, "cp"}, s.context...);
  visit(Number{"expert", 1, 1, kMostDegree, "ep"}, s.expert...);
  visit(Number{"expert_tensor", 1, 1, kMostDegree}, s.expert_tensor...);
  visit(Number{"micro_batch", 1, 1, kMaxBatch, "mbs"}, s.micro_batch...);
  visit(StrategyKey<std::vector<Count>>{"batch_shares", {}, 1, kMaxBatch}, s.batch_shares...);
  visit(StrategyKey<const Schedule*>{"schedule", &kOneFOneB}, s.schedule...);
  visit(Number{"virtual_stages", 1, 1, 1024}, s.virtual_stages...);
  visit(Number{"pipeline_flushes", 1, 1, kMaxBatch}, s.pipeline_flushes...);
  visit(StrategyKey<std::vector<Count>>{"layers_per_stage", {}, 0, kMaxLayers},
        s.layers_per_stage...);
  visit(StrategyKey<AxisOrder>{"order", all_of<Axis>()}, s.order...);
  visit(StrategyKey<Algorithm>{"collective", Algorithm::automatic}, s.collective...);
  visit(StrategyKey<Sharding>{"sharding", Sharding::none}, s.sharding...);
  visit(Number{"shard_group", 1, 1, kMaxDevices}, s.shard_group...);
  visit(Flag{"sequence_parallel", false}, s.sequence_parallel...);
  visit(StrategyKey<Recompute>{"recompute", Recompute::none}, s.recompute...);
  visit(Number{"recompute_layers", 0, 0, kMaxLayers}, s.recompute_layers...);
  visit(StrategyKey<Offloads>{"offload"}, s.offload...);
  visit(StrategyKey<Sync>{"sync", Sync::all_reduce}, s.sync...);
  visit(Number{"sync_steps", 100, 1, 1'000'000}, s.sync_steps...);
  visit(StrategyKey<Precision>{"sync_precision"}, s.sync_precision...);
  visit(StrategyKey<Precision>{"gradient_precision"}, s.gradient_precision...);
  visit(Flag{"overlap_gradients", true}, s.overlap_gradients...);
  visit(Flag{"overlap_tensor", false}, s.overlap_tensor...);
  visit(Flag{"overlap_experts", false}, s.overlap_experts...);
  visit(StrategyKey<Embeddings>{"embeddings", Embeddings::replicated}, s.embeddings...);
  visit(StrategyKey<ExpertDispatch>{"expert_dispatch", ExpertDispatch::all_to_all},
        s.expert_dispatch...);
  visit(StrategyKey<EngineStrategy>{"generation"}, s.generation...);
}

/// Those that are set apart for generation.
template <class Keys>
Count engine_devices(const Keys& strategy) {
  return strategy.generation ? strategy.generation->devices.value_or(0) : 0;
}

inline bool offloads(const Strategy& strategy) {
  return std::ranges::count(strategy.offload.values, true) > 0;
}

inline bool overlaps_experts(const Strategy& strategy) {
  return strategy.expert > 1 && strategy.overlap_experts.value_or(false);
}

/// Tables in host memory are sharded too.
inline bool shards_tables(const Strategy& strategy) {
  return strategy.embeddings != Embeddings::replicated;
}

/// The devices that hold the same dense parameters.
inline Count replica_count(const Strategy& strategy) { return strategy.data * strategy.context; }

inline Count devices_per_replica(const Strategy& strategy) {
  return strategy.tensor * strategy.context * strategy.pipeline;
}

inline Count expert_replica_count(const Strategy& strategy) {
  return replica_count(strategy) * strategy.tensor / (strategy.expert * strategy.expert_tensor);
}

/// A pipeline keeps its stage's weights and gradients whole from the first micro-batch to the
/// last, as PyTorch's and Megatron's do, so that only the optimizer's state stays sharded.
inline Sharding effective_sharding(const Strategy& strategy) {
  return strategy.pipeline > 1 ? std::min(strategy.sharding, Sharding::optimizer)
                               : strategy.sharding;
}

}  // namespace rehearse
