#pragma once

#include "models/workload/workload.hpp"

namespace rehearse {

/// What a framework does unless it is told otherwise.
struct Habits {
  /// Gradients are sent in buckets of about this size.
  Bytes bucket;
  /// Under mixed precision, gradients travel in fp32.
  bool sends_fp32;
  /// Gradients that travel in fp32 are stored so too, beside fp32 master weights.
  bool stores_as_sent;
  /// Norms, activations and residuals run as hand-fused kernels even without a compiler.
  bool fused_kernels;
  /// The gather of updated weights runs beside the next forward pass.
  bool overlaps_gather;
  /// Each device of a tensor group sends only its slice to the next stage.
  bool slices_sends;
  bool runs_on_tpus = false;
  bool runs_on_cpus = runs_on_tpus;
};

/// From each project's defaults: `reducer.hpp` in PyTorch, `megatron/core/distributed` in
/// Megatron-LM, `runtime/zero/config.py` in DeepSpeed, and Horovod's fusion buffer for the rest.
constexpr Habits habits_of(Framework framework) {
  constexpr Table<Framework, Habits> kHabits{{{
      /* megatron */ {Bytes{160e6}, true, true, true, true, true},
      /* deepspeed */ {Bytes{1e9}, false, true, true, false, true},
      /* pytorch */ {25 * kMiB, true, false, false, true, false, true},
      /* nanotron */ {25 * kMiB, true, true, true, false, false},
      /* jax */ {32 * kMiB, false, false, false, true, true, true},
      /* tensorflow */ {64 * kMiB, true, false, false, false, false, true},
      /* mxnet */ {64 * kMiB, false, false, true, false, false, false, true},
      /* paddle */ {32 * kMiB, true, false, false, false, false, false, true},
      /* oneflow */ {16 * kMiB, false, false, true, false, true},
      /* other */ {25 * kMiB, true, false, false, false, false, true},
  }}};
  return kHabits[framework];
}

}  // namespace rehearse
