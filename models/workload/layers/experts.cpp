// A mixture of experts. Routing is taken to be even: every expert gets the same number of tokens.
#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write(const Experts& experts, LayerWriter& out) {
  const Split& split = out.split;
  const double tokens = out.tokens / split.tensor;
  const auto count = static_cast<double>(experts.count);
  const bool runs_all = out.details.runs_all_experts && !split.code.skips_masked_work;
  const Bytes routed =
      tokens * (runs_all ? experts.count : experts.per_token) * out.hidden * out.width;
  Operator router =
      matmul("router", OperatorKind::linear, {1, tokens, count, out.hidden}, out.width);
  router.launches = 8;
  router.saved_activations = tokens * (out.hidden * out.width + count * kFloat);
  out.add(router, count * (out.hidden + (experts.bias ? 1 : 0)));
  const Bytes received = routed * split.expert_tensor;
  // Tokens are sorted by destination and, after an exchange, again by expert.
  const Bytes sorted = split.expert > 1 ? routed + received : routed;
  // A loop finds, gathers, scales and adds back the tokens of each expert in turn.
  const double turns = split.code.loops_over_experts ? count / split.expert : 0;
  out.add({.name = "permute",
           .moved = 2 * sorted,
           .backward_factor = 1,
           .launches = 12 + 4 * turns,
           .eager_passes = 2});
  const Mlp each{experts.ffn, experts.gated, experts.bias};
  write_feed_forward(each, received / (out.hidden * out.width),
                     static_cast<double>(ceil_div(experts.ffn, split.expert_tensor)), received,
                     count / split.expert, out);
  // Plain modules keep each expert's result, for the gradient of its routing weight.
  out.add({.name = "combine",
           .moved = 2 * sorted,
           .saved_activations = split.code.plain_modules ? routed : Bytes{},
           .backward_factor = 1,
           .launches = 4 + 4 * turns,
           .eager_passes = 2});
  for (Table<Exchange, Volume>* traffic :
       {&out.block.forward_traffic, &out.block.backward_traffic}) {
    if (split.expert > 1) (*traffic)[Exchange::expert_dispatch].add(2, routed);
    if (split.expert_tensor > 1) (*traffic)[Exchange::expert_gather].add(2, received);
  }
  if (experts.shared_ffn > 0)
    write_feed_forward(each, out.tokens, out.shard(experts.shared_ffn), out.stream, 0, out);
  if (experts.shared_ffn > 0 || !split.sequence_parallel) out.add_tensor_sum(1, 1);
  out.add_residual();
}

}  // namespace rehearse
