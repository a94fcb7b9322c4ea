#pragma once

#include "models/workload/block_writer.hpp"

namespace rehearse {

inline constexpr Bytes kFloat{4};

/// What one micro-batch brings to a stack.
struct StackInput {
  double sequences = 0;
  Count length = 0;
  /// Of the sequence that cross attention reads.
  Count source_length = 0;
};

/// Writes the blocks of one stack, with the sizes that all its sublayers share.
class LayerWriter : public BlockWriter {
 public:
  LayerWriter(const Stack& stack, const StackInput& input, const Workload& workload,
              const Split& split);

  /// This device's part of what tensor parallelism cuts.
  [[nodiscard]] double shard(Count size) const {
    return static_cast<double>(ceil_div(size, split.tensor));
  }
  /// Selective recomputation drops the score matrix or, where none is stored, cheap results.
  [[nodiscard]] bool unfused() const { return split.attention == AttentionKernel::unfused; }

  /// The mean part of a sequence of text that a token's own sample takes.
  [[nodiscard]] double within_sample(Count whole) const {
    return workload.packing
               ? attention_span(workload) * (static_cast<double>(whole) / workload.seq_len)
               : whole;
  }

  /// With the weights of every stream.
  void add_linear(Linear linear);
  void add_norm(Bytes size, double weights);
  void add_stream_norm();
  void add_residual();
  /// The sum over the tensor group that ends a column-split and a row-split matmul.
  void add_tensor_sum(double forward, double backward);
  /// A linear layer that every device of the tensor group has whole, and that is never quantized.
  void add_projection(std::string_view name, double rows, double inputs, double outputs, bool bias);
  /// Parameters that take next to no time.
  void add_parameters(Count parameters);
  /// Returns the block, and starts another.
  Block finish();

  const Stack& stack;
  const Workload& workload;
  const Split& split;
  const ModelDetails& details;
  Bytes width;
  double hidden;
  Count length;
  Count source_length;
  double sequences;
  double tokens;
  /// Those that this device handles outside the tensor-parallel matmuls.
  double own_tokens;
  /// The residual stream on this device, as a matmul takes it.
  Bytes stream;
  /// The width in which it is kept.
  Bytes stream_width;
  /// Of the layer that is being written.
  double streams = 1;
};

// Each sublayer, with its residual connection.
void write(const AdaptiveNorm& norm, LayerWriter& out);
void write(const Attention& attention, LayerWriter& out);
void write(const GatedDeltaNet& net, LayerWriter& out);
void write(const Mamba2& mamba, LayerWriter& out);
void write(const CrossAttention& attention, LayerWriter& out);
void write(const Mlp& mlp, LayerWriter& out);
void write(const Experts& experts, LayerWriter& out);

// What comes before the layers.
void write_embedding(const LayerStack& model, bool owns_table, LayerWriter& out);
void write(const Patches& patches, LayerWriter& out);
void write(const Audio& audio, LayerWriter& out);
void write(const Latents& latents, LayerWriter& out);

// What comes after them.
void write_projector(const VisionTower& tower, Count outputs, LayerWriter& out);
void write_head(const LayerStack& model, LayerWriter& out);
/// This device's part of the embedding table.
double vocabulary_matrix(const LayerStack& model, const LayerWriter& out);

// Parts that sublayers share.

/// `inner` is this device's width, and `experts` the number on it, if they are experts.
void write_feed_forward(const Mlp& mlp, double rows, double inner, Bytes input, double experts,
                        LayerWriter& out);
/// The depthwise convolution before a recurrence.
inline Operator short_convolution(double channels, Count kernel, const LayerWriter& out) {
  const Bytes column = out.tokens * out.width;
  return {.name = "short convolution",
          .kind = OperatorKind::library,
          .flops = Flops{2 * out.tokens * channels * kernel},
          .moved = 2 * channels * column,
          .saved_activations = channels * column};
}
/// Under context parallelism, a recurrence gathers the states of the other parts of the sequence.
inline void pass_state_on(Bytes state, LayerWriter& out) {
  for (Table<Exchange, Volume>* traffic : {&out.block.forward_traffic, &out.block.backward_traffic})
    (*traffic)[Exchange::context_ring].add(static_cast<double>(out.split.context - 1), state);
}
void write_qk_norm(QkNorm norm, Count head_dim, Bytes size, double weights, LayerWriter& out);
void write_latent_projections(const Attention& attention, LayerWriter& out);
void write_indexer(const Attention& attention, LayerWriter& out);

/// The product of queries, keys and values on one device.
struct AttentionCore {
  double heads = 0;
  double kv_heads = 0;
  double key_dim = 0;
  double value_dim = 0;
  /// The length of the keys' sequence, and the mean number of them that a query attends to.
  double keys = 0;
  double visible = 0;
  /// The devices of the context group whose keys it needs.
  Count reach = 1;
  bool position_bias = false;
  Bytes also_saved{};
};
void write(const AttentionCore& core, LayerWriter& out);

}  // namespace rehearse
