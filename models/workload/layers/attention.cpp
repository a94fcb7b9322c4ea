// Self-attention: full, in a sliding window, or in chunks that do not see each other, as in
// Llama 4.
#include <algorithm>

#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {
namespace {

void write_projections(const Attention& attention, LayerWriter& out) {
  const double queries = out.shard(attention.heads) * attention.head_dim;
  const double keys = out.shard(attention.kv_heads) * attention.head_dim;
  out.add_linear({"qkv",
                  out.tokens,
                  out.hidden,
                  {{Projection::query, attention.output_gate ? 2 * queries : queries},
                   {Projection::key, keys},
                   {Projection::value, attention.keys_as_values ? 0 : keys}},
                  attention.qkv_bias,
                  out.stream,
                  LinearInput::normed});
  out.block.operators.back().kept = out.split.keeps_projections;
  write_qk_norm(attention.qk_norm, attention.head_dim, out.tokens * (queries + keys) * out.width,
                queries + keys, out);
}

/// Transformers has no kernel for these, and hides the other keys behind a mask.
bool is_masked(const Attention& attention, const LayerWriter& out) {
  return !out.split.code.skips_masked_work &&
         (attention.sparse || (attention.chunk > 0 && attention.causal));
}

/// The mean number of keys that a query attends to.
double visible_keys(const Attention& attention, const LayerWriter& out) {
  if (is_masked(attention, out)) return static_cast<double>(out.length);
  double length = out.stack.embeds_tokens() ? out.within_sample(out.length) : out.length;
  if (attention.chunk > 0) length = std::min<double>(attention.chunk, length);
  double reach = length;
  for (const Count most :
       {attention.sliding_window, attention.sparse ? attention.sparse->top_k : 0}) {
    if (most > 0) reach = std::min<double>(most, reach);
  }
  return attention.causal ? reach * (1 - reach / (2 * length)) : reach;
}

Count context_reach(const Attention& attention, const LayerWriter& out) {
  const Count own = std::max<Count>(1, length_of(out.stack, out.workload) / out.split.context);
  if (attention.chunk > 0) return own % attention.chunk == 0 ? 0 : ceil_div(attention.chunk, own);
  return attention.sliding_window > 0 ? ceil_div(attention.sliding_window, own) : out.split.context;
}

}  // namespace

void write(const Attention& attention, LayerWriter& out) {
  const auto& mla = attention.mla;
  const double heads = out.shard(attention.heads);
  AttentionCore core{
      .heads = heads,
      .kv_heads = mla ? heads : out.shard(attention.kv_heads),
      .key_dim = static_cast<double>(mla ? mla->nope_dim + mla->rope_dim : attention.head_dim),
      .value_dim = static_cast<double>(mla ? mla->v_dim : attention.head_dim),
      .keys = static_cast<double>(out.length),
      .visible = visible_keys(attention, out),
      .reach = context_reach(attention, out),
      .position_bias = attention.position_bias};
  if (mla) {
    write_latent_projections(attention, out);
  } else {
    write_projections(attention, out);
  }
  if (attention.sparse) write_indexer(attention, out);
  const bool is_plain = out.split.code.plain_modules;
  if (attention.rotary) {
    const Bytes rotated = out.tokens * (heads + core.kv_heads) * core.key_dim * out.width;
    out.add({.name = "rotary",
             .moved = 2 * rotated,
             .backward_factor = 1,
             .launches = 2,
             .eager_passes = 4.5});
    // Values that are a view of one projection keep the unrotated queries and keys alive.
    if (is_plain && out.details.fused_projections) core.also_saved = rotated;
  }
  if (is_masked(attention, out)) {
    // The kernel that takes a mask keeps it, and needs keys and values for every head.
    core.also_saved += out.tokens * out.length * out.width + out.tokens * (heads - core.kv_heads) *
                                                                 (core.key_dim + core.value_dim) *
                                                                 out.width;
  }
  write(core, out);
  const Bytes result = out.tokens * heads * core.value_dim * out.width;
  if (attention.output_gate)
    out.add({.name = "output gate",
             .moved = 3 * result,
             .saved_activations = is_plain && !out.unfused() ? result : 2 * result,
             .eager_passes = 1.7});
  const bool is_saved = is_plain && !out.unfused() && !attention.output_gate;
  out.add_linear({"attention output",
                  out.tokens,
                  heads * core.value_dim,
                  {{Projection::output, out.hidden}},
                  attention.projection_bias,
                  result,
                  is_saved ? LinearInput::saved : LinearInput::other});
  out.block.operators.back().kept = out.split.keeps_projections;
  out.add_tensor_sum(1, 1);
  out.add_residual();
}

}  // namespace rehearse
