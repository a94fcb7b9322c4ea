// Gated DeltaNet (Yang et al., https://arxiv.org/abs/2412.06464), as Qwen3-Next has it, in the
// chunked kernel of flash-linear-attention.
#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write(const GatedDeltaNet& net, LayerWriter& out) {
  constexpr double kChunk = 64;
  const double heads = out.shard(net.value_heads);
  const auto key_dim = static_cast<double>(net.key_dim);
  const auto value_dim = static_cast<double>(net.value_dim);
  const double values = heads * value_dim;
  const double mixed = 2 * out.shard(net.key_heads) * key_dim + values;
  const Bytes column = out.tokens * out.width;
  const double apart = net.fused_projections ? 0 : 1;
  out.add_linear({"deltanet input",
                  out.tokens,
                  out.hidden,
                  {{{}, mixed + (1 - apart) * values},
                   {{}, apart * values},
                   {{}, (2 - apart) * heads},
                   {{}, apart * heads}},
                  false,
                  out.stream,
                  LinearInput::normed});
  out.add(short_convolution(mixed, net.conv_kernel, out), mixed * net.conv_kernel);
  // Queries and keys are repeated for every value head, and normalised.
  const double inputs = heads * (2 * key_dim + value_dim);
  out.add({.name = "gates and l2 norms",
           .moved = 2 * inputs * column,
           .launches = 8,
           .eager_passes = 2},
          2 * heads);

  // Within a chunk: keys by keys, queries by keys, a triangular solve for the new keys and values,
  // and scores by values. Between chunks: the state is read twice and updated.
  const double each = kChunk * (5 * key_dim + 3 * value_dim) + 6 * key_dim * value_dim;
  const double states = heads * key_dim * value_dim;
  // The solved keys and values, the corrected values and each chunk's state pass through memory.
  const double passing = 2 * (heads * (key_dim + 2 * value_dim + kChunk) + states / kChunk);
  out.add(
      {.name = "delta rule",
       .kind = OperatorKind::scan,
       .flops = Flops{out.tokens * heads * each},
       .moved = (2 * inputs + values + passing) * column,
       .saved_activations = (inputs + heads * kChunk) * column + 4 * out.tokens * heads * kFloat,
       .temporary = (inputs + passing) * column,
       .launches = 6});
  // Written out, it keeps its input, the gate and the gate's activation in fp32, and two copies.
  const Bytes saved = !out.split.unfused_modules
                          ? 2 * out.width
                          : 3 * kFloat + (out.is_frozen() ? 1 : 2) * out.width;
  out.add({.name = "gated norm",
           .moved = 3 * values * column,
           .saved_activations = out.tokens * values * saved,
           .eager_passes = 7},
          value_dim);
  out.add_linear(
      {"deltanet output", out.tokens, values, {{{}, out.hidden}}, false, values * column});
  out.add_tensor_sum(1, 1);
  pass_state_on(out.sequences * states * kFloat, out);
  out.add_residual();
}

}  // namespace rehearse
