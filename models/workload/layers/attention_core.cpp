// The saved activations add up to the formulas of Korthikanti et al.,
// https://arxiv.org/abs/2205.05198.
#include <algorithm>

#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {
namespace {

void write_stored_scores(const AttentionCore& core, Bytes inputs, LayerWriter& out) {
  const Bytes width = out.width;
  const bool dropout = out.stack.dropout;
  const double batch = core.heads * out.sequences;
  const double queries = out.tokens / out.sequences;
  const double scores = batch * queries * core.keys;
  Operator match =
      matmul("scores", OperatorKind::product, {batch, queries, core.keys, core.key_dim}, width);
  Operator mix =
      matmul("values", OperatorKind::product, {batch, queries, core.value_dim, core.keys}, width);
  match.repeated = mix.repeated = true;
  match.saved_activations = inputs;
  out.add(match);
  if (core.position_bias) {
    // The mask is part of it, and there is no scale.
    out.add({.name = "position bias",
             .kind = OperatorKind::scores,
             .moved = 2 * scores * width,
             .backward_factor = 0.5,
             .repeated = true});
  } else if (out.split.unfused_modules) {
    // The scale, and for text the mask, are each a pass of their own.
    const double passes = out.stack.embeds_tokens() ? 2.5 : 1;
    out.add({.name = "scale and mask",
             .kind = OperatorKind::scores,
             .moved = passes * 2 * scores * width,
             .backward_factor = 1,
             .launches = 2,
             .repeated = true});
  }
  // Written out, the softmax is made in fp32, and a narrow copy goes on to the values.
  const bool widens = out.split.unfused_modules && width < kFloat;
  const Bytes kept = widens ? kFloat + (dropout ? Bytes{} : width) : width;
  out.add({.name = "softmax",
           .kind = OperatorKind::scores,
           .moved = scores * (2 * width + (widens ? 2 * kFloat : Bytes{})),
           .saved_activations = scores * kept,
           .repeated = true,
           .dropped = true});
  if (dropout) {
    out.add({.name = "dropout",
             .kind = OperatorKind::scores,
             .moved = scores * (2 * width + kMask),
             .saved_activations = scores * (width + kMask),
             .backward_factor = 1,
             .repeated = true,
             .dropped = true});
  }
  out.add(mix);
  out.add({.name = "transpose",
           .moved = 2 * out.tokens * core.heads * core.value_dim * width,
           .backward_factor = 4,
           .native = true});
}

}  // namespace

void write(const AttentionCore& core, LayerWriter& out) {
  const Split& split = out.split;
  const double sources = out.sequences * core.keys / split.context;
  const double dims = core.key_dim + core.value_dim;
  const Bytes queries = out.tokens * core.heads * core.key_dim * out.width;
  const Bytes keys_and_values = sources * core.kv_heads * dims * out.width;
  const Bytes result = out.tokens * core.heads * core.value_dim * out.width;
  const bool is_plain = split.code.plain_modules;
  if (out.unfused()) {
    // Transformers repeats the keys and values for every head.
    write_stored_scores(
        core, queries + (is_plain ? sources * core.heads * dims * out.width : keys_and_values),
        out);
  } else {
    const Flops flops{2 * out.tokens * core.heads * core.visible * dims};
    out.add({.name = "attention",
             .kind = OperatorKind::fused_attention,
             .shape = {core.heads * out.sequences, out.tokens / out.sequences,
                       core.visible / split.context, dims / 2},
             .flops = flops,
             .moved = queries + keys_and_values + result,
             .saved_activations = queries + keys_and_values +
                                  ((is_plain ? result : Bytes{}) + core.also_saved) +
                                  out.tokens * core.heads * kFloat,
             .result = result,
             .masked_flops = flops * (core.keys / core.visible - 1),
             .launches = static_cast<double>(split.context)});
  }
  // Keys and values go round the ring; their gradients follow them in the backward pass.
  const auto hops = static_cast<double>(std::min(split.context - 1, core.reach));
  out.block.forward_traffic[Exchange::context_ring].add(hops, keys_and_values);
  out.block.backward_traffic[Exchange::context_ring].add(hops, 2 * keys_and_values);
}

void write_qk_norm(QkNorm norm, Count head_dim, Bytes size, double weights, LayerWriter& out) {
  if (norm == QkNorm::none) return;
  // Diffusion models have RMS norms here, between layer norms without weights.
  const double own = out.streams * (norm == QkNorm::shared ? 2.0 * head_dim : weights);
  if (out.stack.latents)
    return out.BlockWriter::add_norm(Norm::rmsnorm, size / out.width, out.width, own);
  out.add_norm(size, own);
}

}  // namespace rehearse
