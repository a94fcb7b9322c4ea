// The indexer of DeepSeek Sparse Attention (DeepSeek-V3.2), which scores every key for every query.
// As in Transformers 5.17, no gradient flows through it.
#include <algorithm>

#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write_indexer(const Attention& attention, LayerWriter& out) {
  const SparseAttention& sparse = *attention.sparse;
  if (sparse.heads == 0) return;
  const auto heads = static_cast<double>(sparse.heads);
  const auto dim = static_cast<double>(sparse.head_dim);
  const auto project = [&](double inputs, double outputs, double norm) {
    Operator op =
        matmul("indexer", OperatorKind::linear, {1, out.own_tokens, outputs, inputs}, out.width);
    op.forward_only = op.padded = true;
    out.add(op, inputs * outputs + norm);
  };
  const Count rank = attention.mla ? attention.mla->q_rank : 0;
  project(rank > 0 ? static_cast<double>(rank) : out.hidden, heads * dim, 0);
  project(out.hidden, dim, 2 * dim);
  project(out.hidden, heads, 0);

  // Transformers stores every head's scores in fp32, copies the keys for every query, and skips
  // none under the mask.
  const bool stores = !out.split.code.skips_masked_work || out.unfused();
  const double keys = stores || !attention.causal ? out.length : out.length / 2.0;
  const double pairs = out.own_tokens * keys;
  const Flops flops{2 * pairs * heads * (dim + 1)};
  out.add({.name = "index scores",
           .kind = OperatorKind::fused_attention,
           .shape = {heads * out.sequences, out.own_tokens / out.sequences, keys, dim},
           .flops = flops,
           .moved = pairs * kFloat * (stores ? 6 * heads + 2 * dim : 1),
           .temporary =
               out.own_tokens * out.length * kFloat * (stores ? heads + std::max(heads, dim) : 1),
           .masked_flops = flops * (out.length / keys - 1),
           .forward_only = true});
  // A radix selection reads the scores about four times.
  out.add({.name = "top-k", .moved = 4 * pairs * kFloat, .launches = 4, .forward_only = true});
  if (!stores)
    out.add({.name = "chosen keys",
             .saved_activations = out.tokens * std::min(sparse.top_k, out.length) * kFloat,
             .launches = 0});
}

}  // namespace rehearse
