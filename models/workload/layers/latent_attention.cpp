// The projections of multi-head latent attention (DeepSeek-V2, https://arxiv.org/abs/2405.04434).
#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write_latent_projections(const Attention& attention, LayerWriter& out) {
  const LatentAttention& mla = *attention.mla;
  const double heads = out.shard(attention.heads);
  const double queries = heads * (mla.nope_dim + mla.rope_dim);
  const auto add_latent = [&](Projection projection, double rank, double shared, double outputs) {
    const Bytes latent = out.own_tokens * rank * out.width;
    out.add_linear({"to latent",
                    out.own_tokens,
                    out.hidden,
                    {{projection, rank + shared}},
                    attention.qkv_bias,
                    out.stream / 2,
                    LinearInput::normed});
    out.add_norm(latent, rank);
    out.add_linear({"from latent",
                    out.tokens,
                    rank,
                    {{projection, outputs}},
                    false,
                    latent,
                    LinearInput::normed});
  };
  if (mla.q_rank > 0) {
    add_latent(Projection::query, static_cast<double>(mla.q_rank), 0, queries);
  } else {
    out.add_linear(
        {"queries", out.tokens, out.hidden, {{Projection::query, queries}}, false, out.stream / 2});
  }
  add_latent(Projection::value, static_cast<double>(mla.kv_rank), static_cast<double>(mla.rope_dim),
             heads * (mla.nope_dim + mla.v_dim));
}

}  // namespace rehearse
