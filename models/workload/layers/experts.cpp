// A mixture of experts, on the device that gets the most tokens. The others wait for it.
#include <algorithm>
#include <cmath>

#include <boost/math/distributions/normal.hpp>

#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {
namespace {

/// The tokens on the fullest device of an expert group, over the mean.
double fullest_load(const Experts& experts, const Split& split) {
  const auto devices = static_cast<double>(split.expert);
  const double each = experts.count / devices;
  // A micro-batch's tokens are so alike that they count as a few independent ones, each of which
  // takes an expert with the chance `per_token / count`.
  const double scatter =
      split.routing_scatter * std::sqrt(static_cast<double>(experts.count) / experts.per_token - 1);
  // The expected largest of that many normal draws, after Blom. A token takes an expert once.
  const double largest =
      boost::math::quantile(boost::math::normal(), (devices - 0.375) / (devices + 0.25));
  return std::min({1 + scatter * largest / std::sqrt(each), devices,
                   static_cast<double>(experts.count) / experts.per_token});
}

}  // namespace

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
  const Bytes arriving = runs_all ? routed : routed * fullest_load(experts, split);
  const Bytes received = arriving * split.expert_tensor;
  // Tokens are sorted by destination and, after an exchange, again by expert.
  const Bytes sorted = split.expert > 1 ? routed + received : routed;
  // A loop finds, gathers, scales and adds back the tokens of each expert in turn.
  const double turns = split.code.loops_over_experts ? count / split.expert : 0;
  out.add({.name = "permute",
           .moved = 2 * sorted,
           .result = split.expert > 1 ? arriving + routed : Bytes{},
           .backward_factor = 1,
           .launches = 12 + 4 * turns,
           // The host reads each expert's count before it can launch anything more.
           .stalls = 6 + 10 * turns,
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
    if (split.expert > 1) (*traffic)[Exchange::expert_dispatch].add(2, arriving);
    if (split.expert_tensor > 1) (*traffic)[Exchange::expert_gather].add(2, received);
  }
  if (experts.shared_ffn > 0)
    write_feed_forward(each, out.tokens, out.shard(experts.shared_ffn), out.stream, 0, out);
  if (experts.shared_ffn > 0 || !split.sequence_parallel) out.add_tensor_sum(1, 1);
  out.add_residual();
}

}  // namespace rehearse
