// Mamba-2 (Dao and Gu, https://arxiv.org/abs/2405.21060), in the one kernel of mamba-ssm that
// convolves, scans, norms and projects. That keeps its input and the scan's result alone.
#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {

void write(const Mamba2& mamba, LayerWriter& out) {
  const double heads = out.shard(mamba.heads);
  const double groups = out.shard(mamba.groups);
  const auto chunk = static_cast<double>(mamba.chunk);
  const double inner = heads * mamba.head_dim;
  const double mixed = inner + 2 * groups * mamba.state;
  const double projected = inner + mixed + heads;
  const Bytes column = out.tokens * out.width;
  out.add_linear({"mamba input",
                  out.tokens,
                  out.hidden,
                  {{{}, projected}},
                  mamba.bias,
                  out.stream,
                  LinearInput::normed});
  Operator convolution = short_convolution(mixed, mamba.conv_kernel, out);
  convolution.saved_activations = projected * column;
  convolution.backward_factor = 2.5;
  out.add(convolution, mixed * (mamba.conv_kernel + (mamba.conv_bias ? 1 : 0)));

  // Within a chunk: C by B for each group, and that by the inputs. Between chunks: the state is
  // written and read.
  const double each = 2 * chunk * (groups * mamba.state + inner) + 4 * inner * mamba.state;
  const Bytes states = inner * mamba.state * kFloat;
  const Bytes passing = out.tokens * (states / chunk + groups * chunk * kFloat);
  out.add({.name = "state space",
           .kind = OperatorKind::scan,
           .flops = Flops{out.tokens * each},
           .moved = (2 * mixed + inner) * column + 3 * passing,
           .saved_activations = inner * column,
           .temporary = (projected + mixed + inner) * column + 2 * passing,
           .launches = 5},
          3 * heads);
  out.add({.name = "gated norm",
           .kind = OperatorKind::library,
           .moved = 3 * inner * column,
           .backward_factor = 2},
          inner);
  out.add_linear({"mamba output",
                  out.tokens,
                  inner,
                  {{{}, out.hidden}},
                  mamba.bias,
                  inner * column,
                  LinearInput::saved});
  out.add_tensor_sum(1, 1);
  pass_state_on(out.sequences * states, out);
  out.add_residual();
}

}  // namespace rehearse
