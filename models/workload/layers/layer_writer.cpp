#include "models/workload/layers/layer_writer.hpp"

#include <utility>

namespace rehearse {

LayerWriter::LayerWriter(const Stack& stack, const StackInput& input, const Workload& workload,
                         const Split& split)
    : BlockWriter(workload, split),
      stack(stack),
      workload(workload),
      split(split),
      details(workload.model.details),
      width(split.width()),
      hidden(static_cast<double>(stack.hidden)),
      length(input.length),
      source_length(input.source_length),
      sequences(input.sequences),
      tokens(sequences * length / split.context),
      own_tokens(split.sequence_parallel ? tokens / split.tensor : tokens),
      stream(own_tokens * hidden * width),
      stream_width(split.casts ? kFloat : width) {}

void LayerWriter::add_linear(Linear linear) {
  linear.streams = streams;
  BlockWriter::add_linear(linear);
}

void LayerWriter::add_norm(Bytes size, double weights) {
  BlockWriter::add_norm(stack.norm, size / width, width, weights * stack.norm_vectors);
}

void LayerWriter::add_stream_norm() {
  BlockWriter::add_norm(stack.norm, own_tokens * hidden, stream_width,
                        streams * hidden * stack.norm_vectors);
}

void LayerWriter::add_residual() {
  const Bytes mask = stack.dropout ? own_tokens * hidden * kMask : Bytes{};
  add({.name = "residual",
       .moved = stream + 2 * own_tokens * hidden * stream_width + mask,
       .saved_activations = mask,
       .backward_factor = 1,
       .eager_passes = stack.dropout ? 1.6 : 1.0,
       .native = true});
}

void LayerWriter::add_tensor_sum(double forward, double backward) {
  if (split.tensor == 1) return;
  const Bytes whole = tokens * hidden * width;
  if (split.sequence_parallel) {
    // A gather and a scatter each way. The backward pass also gathers the input again, beside
    // a matmul that hides it.
    block.forward_traffic[Exchange::tensor_gather].add(forward + backward, whole);
    block.backward_traffic[Exchange::tensor_gather].add(forward + backward, whole);
  } else {
    block.forward_traffic[Exchange::tensor_reduce].add(forward, whole);
    block.backward_traffic[Exchange::tensor_reduce].add(backward, whole);
  }
}

void LayerWriter::add_projection(std::string_view name, double rows, double inputs, double outputs,
                                 bool bias) {
  Operator op = matmul(name, OperatorKind::linear, {1, rows, outputs, inputs}, width);
  op.saved_activations = is_frozen() ? Bytes{} : rows * inputs * width;
  op.padded = true;
  add_matmul(op, (inputs + (bias ? 1 : 0)) * outputs);
}

void LayerWriter::add_parameters(Count parameters) {
  add({.name = "extra", .launches = 0}, static_cast<double>(parameters));
}

Block LayerWriter::finish() {
  block.input = block.output = own_tokens * hidden * stream_width;
  return std::exchange(block, {});
}

}  // namespace rehearse
