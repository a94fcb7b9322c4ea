#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

double vocabulary_matrix(const LayerStack& model, const LayerWriter& out) {
  return out.shard(model.vocab) * (model.embedding_width > 0 ? model.embedding_width : out.hidden);
}

void write_embedding(const LayerStack& model, bool owns_table, LayerWriter& out) {
  const Stack& stack = out.stack;
  const Count positions =
      stack.max_positions > 0 ? stack.max_positions : length_of(stack, out.workload);
  out.add({.name = "embedding",
           .kind = OperatorKind::gather,
           .moved = 2 * out.tokens * out.hidden * out.width,
           .launches = 4},
          (owns_table ? vocabulary_matrix(model, out) : 0) +
              (stack.learned_positions ? out.hidden * positions : 0) + stack.embedding_parameters);
  if (const auto narrow = static_cast<double>(model.embedding_width);
      narrow > 0 && narrow != out.hidden)
    out.add(matmul("project", OperatorKind::linear, {1, out.tokens, out.hidden, narrow}, out.width),
            out.hidden * narrow);
  out.add_tensor_sum(1, 0);
}

}  // namespace rehearse
