#pragma once

#include <cstdint>
#include <string>

#include "models/hardware/accelerator.hpp"

namespace rehearse {

/// How far memory-bound kernels are fused: not at all, by hand, or by a compiler.
enum class Fusion : std::uint8_t { eager, fused, compiled };
constexpr auto names_of(Fusion /*tag*/) { return spelled("eager", "fused", "compiled"); }

enum class ExpertDispatch : std::uint8_t { all_to_all, deepep };
constexpr auto names_of(ExpertDispatch /*tag*/) { return spelled("all_to_all", "deepep"); }

/// What one framework did in one year, unless told otherwise. The physics reads these traits, and
/// never the name. `configs/frameworks/other.yaml` explains each.
struct FrameworkProfile {
  std::string name;
  std::string fitted_as;
  std::string host_fitted_as;

  Bytes gradient_bucket;
  Table<Precision, bool> sends_fp32_gradients;
  Table<Precision, bool> widens_gradients;
  bool stores_gradients_as_sent = false;
  bool keeps_narrow_gradients = false;

  bool overlaps_gather = false;
  bool gathers_by_tensor = false;
  bool prefetches = true;
  bool slices_sends = false;
  bool flat_rings = false;
  ExpertDispatch expert_dispatch = ExpertDispatch::all_to_all;

  Fusion kernels = Fusion::eager;
  AttentionKernel newest_attention = AttentionKernel::flash3;
  Count kernel_age = 0;
  Count convolution_age = 0;
  bool stream_k = true;
  bool recompute_stops_early = false;
  bool recomputes_dense_mlp = false;
  bool offloads_gradients = true;
  bool compiles = false;
  bool autocasts = false;
};

}  // namespace rehearse
