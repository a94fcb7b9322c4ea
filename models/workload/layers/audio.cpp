// Whisper's front end (Radford et al., https://arxiv.org/abs/2212.04356): two convolutions over
// time, of which the second has a stride of 2.
#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write(const Audio& audio, LayerWriter& out) {
  constexpr double kTaps = 3;
  const auto convolve = [&](double rows, double channels, double stride) {
    Operator op = matmul("convolution", OperatorKind::convolution,
                         {1, rows, out.hidden, kTaps * channels}, out.width);
    const Bytes input = rows * stride * channels * out.width;
    const Bytes result = rows * out.hidden * out.width;
    op.moved = input + result;
    op.saved_activations = out.is_frozen() ? Bytes{} : input;
    op.padded = true;
    out.add_matmul(op, (kTaps * channels + 1) * out.hidden);
    out.add({.name = "activation",
             .moved = 2 * result,
             .saved_activations = out.is_frozen() ? Bytes{} : result});
  };
  convolve(2 * out.tokens, static_cast<double>(audio.mel_bins), 1);
  convolve(out.tokens, out.hidden, 2);
  out.add(
      {.name = "positions", .moved = 2 * out.stream, .backward_factor = 0},
      (out.stack.learned_positions ? out.hidden * out.length : 0) + out.stack.embedding_parameters);
}

}  // namespace rehearse
