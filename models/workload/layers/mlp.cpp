#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {
namespace {

/// Selective recomputation repeats the operators from `first` on, and keeps only their input.
void recompute_only_from(std::size_t first, Block& block) {
  for (std::size_t index = 0; index < block.operators.size(); ++index) {
    Operator& op = block.operators[index];
    op.repeated = index >= first;
    op.dropped = op.repeated && op.name != "up";
  }
  // They make half of the layer's sums over the tensor group.
  block.selective_traffic.emplace();
  for (const Exchange exchange : {Exchange::tensor_reduce, Exchange::tensor_gather}) {
    const Volume& all = block.forward_traffic[exchange];
    (*block.selective_traffic)[exchange] = {all.calls / 2, all.bytes / 2};
  }
}

}  // namespace

void write_feed_forward(const Mlp& mlp, double rows, double inner, Bytes input, double experts,
                        LayerWriter& out) {
  const Split& split = out.split;
  const double gate = mlp.gated ? inner : 0;
  out.add_linear({"up",
                  rows,
                  out.hidden,
                  {{Projection::gate, gate}, {Projection::up, inner}},
                  mlp.bias,
                  input,
                  experts == 0 ? LinearInput::normed : LinearInput::other,
                  experts});
  // Unfused, a gate's result is kept as well, ReLU keeps its result alone, and `gelu_new` each of
  // its steps.
  const Activation activation = split.unfused_modules ? out.details.activation : Activation::usual;
  const double kept = gate + inner + (split.unfused_modules ? gate : 0) +
                      (activation == Activation::gelu_new ? 3 * inner : 0);
  // Autocast runs its power, and so all that follows, in fp32.
  const double passes = activation == Activation::gelu_new ? (split.casts ? 16 : 8)
                        : mlp.gated                        ? 1.7
                        : split.unfused_modules            ? 1
                                                           : 1.2;
  const bool loops = experts > 0 && split.code.loops_over_experts;
  out.add({.name = "activation",
           .moved = rows * (gate + 2 * inner) * out.width,
           .saved_activations = rows * kept * out.width,
           .launches = loops ? 2 * experts : 1,
           .eager_passes = passes,
           .repeated = split.selective_by_operator,
           .native = !mlp.gated && activation != Activation::gelu_new});
  out.add_linear(
      {"down",
       rows,
       inner,
       {{Projection::down, out.hidden}},
       mlp.bias,
       rows * inner * out.width,
       activation == Activation::relu && !mlp.gated ? LinearInput::saved : LinearInput::activated,
       experts});
  // Dropout keeps a mask of the last matmul's result, and a gate the result itself.
  if (experts == 0) out.block.operators.back().trailing = !out.stack.dropout && !out.stack.latents;
}

void write(const Mlp& mlp, LayerWriter& out) {
  const std::size_t first = out.block.operators.size();
  write_feed_forward(mlp, out.tokens, out.shard(mlp.ffn), out.stream, 0, out);
  out.add_tensor_sum(1, 1);
  if (out.split.recomputes_dense_mlp && !out.unfused()) recompute_only_from(first, out.block);
  out.add_residual();
}

}  // namespace rehearse
