// The front end of a vision transformer (Dosovitskiy et al., https://arxiv.org/abs/2010.11929), and
// the projector that makes tokens of a vision tower's patches.
#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write(const Patches& patches, LayerWriter& out) {
  const Stack& stack = out.stack;
  const double own = patches.class_token ? 1 : 0;
  const double values =
      static_cast<double>(patches.channels) * patches.frames * patches.patch * patches.patch;
  out.add_projection("patches", out.tokens * (1 - own / out.length), values, out.hidden,
                     patches.bias);
  out.block.operators.back().reads_data = true;
  const Count positions = stack.max_positions > 0 ? stack.max_positions : out.length;
  out.add(
      {.name = "positions", .moved = 4 * out.stream, .backward_factor = 0.5, .launches = 2},
      out.hidden * (own + (stack.learned_positions ? positions : 0)) + stack.embedding_parameters);
}

void write_projector(const VisionTower& tower, Count outputs, LayerWriter& out) {
  const double rows = out.own_tokens / static_cast<double>(tower.merge * tower.merge);
  for (Count copy = 0; copy < tower.projectors; ++copy) {
    for (std::size_t index = 0; index < tower.projector.size(); ++index) {
      const bool is_last = index + 1 == tower.projector.size();
      const auto columns = static_cast<double>(is_last ? outputs : tower.projector[index + 1]);
      out.add_projection("projector", rows, static_cast<double>(tower.projector[index]), columns,
                         false);
      const Bytes result = rows * columns * out.width;
      if (!is_last)
        out.add({.name = "activation", .moved = 2 * result, .saved_activations = result});
    }
  }
}

}  // namespace rehearse
