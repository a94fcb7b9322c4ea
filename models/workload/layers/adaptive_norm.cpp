// adaLN-Zero (Peebles and Xie, https://arxiv.org/abs/2212.09748): from the timestep come a shift, a
// scale and a gate for each branch of the layer.
#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write(const AdaptiveNorm& norm, LayerWriter& out) {
  const double columns = out.hidden * norm.vectors;
  if (norm.shared) {
    out.add({.name = "modulation", .moved = 3 * out.sequences * columns * kFloat}, columns);
  } else {
    out.add_linear({"modulation",
                    out.sequences * out.streams,
                    out.hidden,
                    {{{}, out.shard(static_cast<Count>(columns))}},
                    true,
                    out.sequences * out.hidden * out.width});
  }
  // The scale keeps the normed stream, and the gate the branch's result.
  const double branches = norm.vectors / 3.0;
  out.add(
      {.name = "modulate",
       .moved = branches * 2 * out.stream,
       .saved_activations = branches * out.own_tokens * out.hidden * (out.stream_width + out.width),
       .backward_factor = 2,
       .launches = 3 * branches,
       .eager_passes = 3});
}

}  // namespace rehearse
