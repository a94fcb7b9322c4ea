#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "models/hardware/accelerator.hpp"

namespace rehearse {

/// How far memory-bound kernels are fused: not at all, by hand, or by a compiler.
enum class Fusion : std::uint8_t { eager, fused, compiled };
constexpr auto names_of(Fusion /*tag*/) { return spelled("eager", "fused", "compiled"); }

enum class ExpertDispatch : std::uint8_t { all_to_all, deepep };
constexpr auto names_of(ExpertDispatch /*tag*/) { return spelled("all_to_all", "deepep"); }

/// How a job in 16-bit precision stores what it trains: in 16 bits beside an fp32 copy and fp32
/// states, all in fp32 and cast on use, or all in 16 bits.
enum class Weights : std::uint8_t { master, autocast, pure };
constexpr auto names_of(Weights /*tag*/) { return spelled("master", "autocast", "pure"); }

/// Whose code the model is, where it is not the framework's own.
enum class Library : std::uint8_t { none, transformers, verl, nemo_rl };
constexpr auto names_of(Library /*tag*/) {
  return spelled("none", "transformers", "verl", "nemo-rl");
}

/// Whether a trainer moves its state to the host while an engine generates on the same devices.
enum class StateOffload : std::uint8_t { never, if_needed, always };
constexpr auto names_of(StateOffload /*tag*/) { return spelled("never", "if_needed", "always"); }

/// `foreach` runs each operation of the update over all tensors, and holds its result meanwhile.
enum class OptimizerKernel : std::uint8_t { like_layers, foreach, fused };
constexpr auto names_of(OptimizerKernel /*tag*/) {
  return spelled("like_layers", "foreach", "fused");
}

/// How the layers of a model are written.
struct LayerCode {
  bool plain_modules = false;
  bool loops_over_experts = false;
  bool quantizes_experts = true;
  bool skips_masked_work = true;
  bool gathers_logits = false;
  bool holds_reference = false;

  auto operator<=>(const LayerCode&) const = default;
};

/// What one framework did in one year, unless told otherwise. The physics reads these traits, and
/// never the name. `configs/frameworks/other.yaml` explains each.
struct FrameworkProfile {
  std::string name;
  Library library = Library::none;
  std::string fitted_as;
  std::string host_fitted_as;

  Bytes gradient_bucket;
  bool scales_buckets = false;
  Count bucket_buffers = 0;
  Table<Precision, bool> sends_fp32_gradients;
  Table<Precision, bool> pipelines_in_fp32;
  Table<Precision, bool> widens_gradients;
  bool stores_gradients_as_sent = false;
  bool keeps_narrow_gradients = false;

  bool overlaps_gather = false;
  bool gathers_by_tensor = false;
  bool prefetches = true;
  bool overlaps_in_pipeline = true;
  bool hooks_sharded_units = false;
  Count communicators = 0;
  bool slices_sends = false;
  bool flat_rings = false;
  bool negotiates = false;
  ExpertDispatch expert_dispatch = ExpertDispatch::all_to_all;

  Fusion kernels = Fusion::eager;
  AttentionKernel newest_attention = AttentionKernel::flash3;
  Count kernel_age = 0;
  Count convolution_age = 0;
  bool stream_k = true;
  bool recompute_stops_early = false;
  bool recomputes_dense_mlp = false;
  bool selective_by_operator = false;
  bool offloads_gradients = true;
  bool offloads_projections = false;
  bool compiles = false;
  bool compiles_loss = true;
  bool compiles_to_graphs = false;
  bool expandable_segments = false;
  bool tunes_fp8_weights = false;
  bool autocasts = false;

  Weights weights = Weights::master;
  bool frees_gradients = false;
  bool copies_gradients = false;
  bool shifts_logits = false;
  bool chunks_loss = false;
  bool keeps_frozen_inputs = false;
  OptimizerKernel optimizer_kernel = OptimizerKernel::like_layers;
  LayerCode layers;

  StateOffload offloads_for_engine = StateOffload::if_needed;
  bool removes_padding = true;
  bool engine_sleeps = true;
  bool merges_adapters = false;
  bool sequence_parallel = false;

  std::vector<std::string> fuses_kernels_of;
  std::vector<std::string> fuses_loss_of;
  std::vector<std::string> packs_samples_of;
};

/// Whether code that is written for some families of model serves this one. A model of no known
/// family is taken at the user's word.
inline bool serves_family(const std::vector<std::string>& families, const std::string& family) {
  return families.empty() || family.empty() || std::ranges::count(families, family) > 0;
}

}  // namespace rehearse
