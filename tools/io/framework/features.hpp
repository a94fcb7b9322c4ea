#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <string_view>

#include "models/training/job/job.hpp"

namespace rehearse {

/// Something in a strategy that not all software can do. `features.cpp` defines each.
enum class Feature : std::uint8_t {
  // These follow from the degrees alone.
  tensor,
  tensor_beyond_decoders,
  multislice,
  pipeline,
  context,
  odd_context,
  unfused_context,
  expert,
  whole_experts,
  fp16_experts,
  biased_expert_tensor,
  expert_tensor,
  split_experts,
  deepep,
  replicated_kv,
  latent_context,
  latent_fp8_tensor,
  tied_pipeline,
  qk_norm_pipeline,
  few_micro_batches,
  expert_within_context,
  sequence_parallel,
  uneven_sequence,
  bare_tensor,
  bare_tensor_experts,
  overlap_tensor,
  eager_overlap_tensor,
  overlap_without_nvlink,
  sharded_tables,
  replicated_tables,
  replicated_sparse_tables,
  dense_table_gradients,
  reduction_server,
  parameter_server,
  diloco,
  batch_shares,
  split_beside_servers,
  // These follow from the layout.
  schedule,
  uneven_stages,
  split_layer_pairs,
  ragged_micro_batches,
  pipeline_flushes,
  fp8_accumulation,
  uneven_chip_batch,
  order,
  order_beside_experts,
  zero1,
  zero1_beyond_llama,
  zero1_on_split_chips,
  zero2,
  zero3,
  sharded_qlora,
  sharded_on_cpus,
  sharded_odd_optimizer,
  zero23_in_pipeline,
  unsharded_low_precision_state,
  unsharded_split,
  unsharded_context,
  partial_shard_group,
  shard_group_in_context,
  hybrid_sharding,
  // These save memory.
  recompute,
  selective,
  partial_recompute,
  partial_chunk_recompute,
  compiled_recompute,
  overlap_experts_conflict,
  offload,
  offload_parameters,
  offload_activations,
  offload_without_recompute,
  offload_unsharded,
  offload_unlike_parts,
  offloaded_qlora,
  sharded_gptq,
  lone_replica,
  // These are never searched.
  collective,
  overlap_experts,
  serial_gradients
};

inline constexpr Feature kLastOfDegrees = Feature::split_beside_servers;
inline constexpr Feature kLastFeature = Feature::serial_gradients;
inline constexpr std::size_t kFeatureCount = static_cast<std::size_t>(kLastFeature) + 1;

class Features {
 public:
  void add(Feature feature) { bits_.set(static_cast<std::size_t>(feature)); }
  [[nodiscard]] bool has(Feature feature) const { return bits_[static_cast<std::size_t>(feature)]; }
  void remove(Feature feature) { bits_.reset(static_cast<std::size_t>(feature)); }

  friend Features operator|(Features a, const Features& b) {
    a.bits_ |= b.bits_;
    return a;
  }

 private:
  std::bitset<kFeatureCount> bits_;
};

/// What the tests of the features look at.
struct FeatureSubject;

struct FeatureDefinition {
  Feature feature;
  /// As `configs/frameworks/` spells it.
  std::string_view name;
  /// A framework lists a capability to have it, and anything else to refuse it.
  bool is_capability;
  /// The key of `strategy` that avoids it.
  std::string_view key;
  std::string_view what;
  std::string_view instead;
  bool (*holds)(const FeatureSubject&);
};

/// In the order of `Feature`.
std::span<const FeatureDefinition> feature_definitions();

/// MaxText builds a sliding and a full layer with norms on both sides as one.
inline bool pairs_its_layers(const Transformer& model) {
  return model.full_attention_every == 2 && model.norms_per_layer == 4;
}

/// A dense decoder whose layers compute what Llama's do.
bool is_like_llama(const Model& model);

bool uses(const Job& job, Feature feature);

}  // namespace rehearse
