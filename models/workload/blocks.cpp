#include "models/workload/blocks.hpp"

namespace rehearse {

void Blocks::append(std::size_t kind, Count count) {
  if (!runs.empty() && runs.back().kind == kind) {
    runs.back().count += count;
  } else {
    runs.push_back({kind, count});
  }
}

void Blocks::append(Block block, Count count) {
  kinds.push_back(std::move(block));
  append(kinds.size() - 1, count);
}

Operator matmul(std::string_view name, OperatorKind kind, MatrixShape shape, Bytes width) {
  const double values =
      shape.rows * shape.depth + shape.depth * shape.columns + shape.rows * shape.columns;
  return {.name = name,
          .kind = kind,
          .shape = shape,
          .flops = Flops{2 * shape.batch * shape.rows * shape.columns * shape.depth},
          .moved = shape.batch * values * width};
}

Blocks blocks_of(const Workload& workload, const Split& split) {
  const Model& model = workload.model;
  if (model.layer_stack) return blocks_of(*model.layer_stack, workload, split);
  if (const Recommender* its = model.recommender()) return blocks_of(*its, workload, split);
  if (const auto* its = std::get_if<Convnet>(&model.shape)) return blocks_of(*its, workload, split);
  return blocks_of(std::get<LayerList>(model.shape), workload, split);
}

}  // namespace rehearse
