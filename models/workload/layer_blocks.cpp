// Models that are a plain sequence of layers. Under tensor parallelism each layer's outputs are
// split: they are gathered going forward, and the gradients of its inputs summed going back.
#include "models/workload/layer_blocks.hpp"

#include <algorithm>

namespace rehearse {

void connect_layer(Block& block, Bytes input, Bytes output, const Split& split) {
  block.input = input;
  block.output = output;
  if (split.tensor == 1) return;
  block.forward_traffic[Exchange::tensor_gather].add(1, output);
  block.backward_traffic[Exchange::tensor_reduce].add(1, input);
}

Block convolution_block(const Convolution& layer, const Split& split) {
  const Bytes width = split.width();
  const double pixels = static_cast<double>(split.micro_batch) * layer.side * layer.side;
  const auto outputs = static_cast<double>(ceil_div(layer.outputs, split.tensor));
  const double depth = static_cast<double>(layer.inputs) * layer.taps;
  const Bytes input = pixels * layer.stride * layer.stride * layer.inputs * width;
  const Bytes result = pixels * outputs * width;

  Operator product =
      matmul("convolution", layer.side > 1 ? OperatorKind::convolution : OperatorKind::linear,
             {1, pixels, outputs, depth}, width);
  product.moved = input + depth * outputs * width + result;
  product.saved_activations = input;
  product.trainable = (depth + (layer.norm ? 2 : 1)) * outputs;
  product.in_fp8 = split.precision == Precision::fp8;
  product.padded = true;
  product.small_kernel = (layer.taps == 9 || layer.taps == 25) && layer.stride == 1;
  // Batch norm reads its input twice: for the statistics, and to apply them. The activation of a
  // dense layer rides on its matmul, and only a mask is left to write.
  const double passes = (layer.norm ? 3 : layer.side > 1 ? 2 : 0.5) + (layer.merges ? 2 : 0);
  Block block;
  block.operators = {product,
                     {.name = "activation",
                      .kind = OperatorKind::library,
                      .moved = passes * result,
                      .saved_activations = layer.norm || layer.merges ? result : Bytes{},
                      .launches = std::max(1.0, passes - 1),
                      .eager_passes = layer.norm ? 1.25 : 1}};
  connect_layer(block, input, pixels * layer.outputs * width, split);
  return block;
}

Blocks blocks_of(const Convnet& model, const Workload& /*workload*/, const Split& split) {
  Blocks blocks;
  blocks.append(Block{});
  for (const ConvolutionStage& stage : model.stages) {
    const std::size_t first = blocks.kinds.size();
    for (const Convolution& layer : stage.layers) {
      blocks.kinds.push_back(convolution_block(layer, split));
    }
    for (Count repeat = 0; repeat < stage.count; ++repeat) {
      for (std::size_t kind = first; kind < blocks.kinds.size(); ++kind) blocks.append(kind, 1);
    }
  }
  blocks.append(Block{});
  return blocks;
}

Blocks blocks_of(const LayerList& model, const Workload& /*workload*/, const Split& split) {
  const auto samples = static_cast<double>(split.micro_batch);
  Blocks blocks;
  blocks.append(Block{});
  for (const PlainLayers& layer : model.layers) {
    const double parameters = static_cast<double>(layer.parameters) / split.tensor;
    Block block;
    block.operators = {
        {.name = "layer",
         .kind = OperatorKind::plain,
         .flops = layer.flops * samples / split.tensor,
         .moved = layer.bytes_moved * samples / split.tensor + parameters * split.width(),
         .saved_activations = layer.activation_bytes * samples / split.tensor,
         .backward_factor = model.backward_factor,
         .trainable = parameters,
         .in_fp8 = split.precision == Precision::fp8}};
    connect_layer(block, layer.output_bytes * samples, layer.output_bytes * samples, split);
    blocks.append(std::move(block), layer.count);
  }
  blocks.append(Block{});
  return blocks;
}

}  // namespace rehearse
