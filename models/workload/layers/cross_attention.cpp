// Queries from the layer, and keys and values from an encoder or a prompt (Vaswani et al., 2017).
#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write(const CrossAttention& attention, LayerWriter& out) {
  const double heads = out.shard(attention.heads);
  const auto dim = static_cast<double>(attention.head_dim);
  const auto keys = static_cast<double>(out.source_length);
  const double sources = out.sequences * keys / out.split.context;
  const double columns = heads * dim;
  out.add_linear({"cross queries",
                  out.tokens,
                  out.hidden,
                  {{Projection::query, columns}},
                  attention.bias,
                  out.stream,
                  LinearInput::normed});
  // All layers read the one source, and keep a copy only where they cast it.
  const Bytes source = sources * out.hidden * out.width;
  out.add_linear({"cross keys and values",
                  sources,
                  out.hidden,
                  {{Projection::key, columns}, {Projection::value, columns}},
                  attention.bias,
                  source,
                  out.split.casts ? LinearInput::normed : LinearInput::saved});
  write_qk_norm(attention.qk_norm, attention.head_dim, (out.tokens + sources) * columns * out.width,
                2 * columns, out);
  write(AttentionCore{heads, heads, dim, dim, keys, out.within_sample(out.source_length),
                      out.split.context},
        out);
  const bool is_saved = out.split.code.plain_modules && !out.unfused();
  out.add_linear({"cross output",
                  out.tokens,
                  columns,
                  {{Projection::output, out.hidden}},
                  attention.bias,
                  out.tokens * columns * out.width,
                  is_saved ? LinearInput::saved : LinearInput::other});
  out.add_tensor_sum(1, 1);
  if (out.split.tensor > 1) out.block.backward_traffic[Exchange::tensor_reduce].add(1, source);
  out.add_residual();
}

}  // namespace rehearse
