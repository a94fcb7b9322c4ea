// Strings the stacks of a model together: all front ends, then every layer, then the head.
#include <algorithm>
#include <utility>

#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {
namespace {

/// A window that the whole sequence fits in is none, so that such layers are alike.
LayerType for_length(LayerType type, Count length) {
  type.name.clear();
  if (auto& attention = type.get<Attention>()) {
    if (attention->sliding_window >= length) attention->sliding_window = 0;
    if (attention->chunk >= length) attention->chunk = 0;
  }
  return type;
}

class StackBuilder {
 public:
  StackBuilder(const LayerStack& model, const Workload& workload, const Split& split)
      : model_(model),
        workload_(workload),
        split_(split),
        samples_(static_cast<double>(split.micro_batch * sequences_per_sample(workload))),
        main_(model.stack, {samples_, padded(model.stack), source_length()}, workload, split) {}

  Blocks build() && {
    blocks_.append(Block{});
    if (model_.vision) add_tower(*model_.vision);
    if (model_.encoder) add_encoder(*model_.encoder);
    if (model_.stack.latents && !model_.stack.latents->joint)
      carried_ += samples_ * source_length() / split_.context * main_.hidden * main_.width;
    add_front_end(main_, !model_.encoder || !model_.encoder->embeds_tokens());
    add_layers(main_, model_.stack.layers);
    if (model_.stack.final_norm) main_.add_stream_norm();
    write_head(model_, main_);
    blocks_.append(main_.finish());
    if (model_.tied_embeddings && split_.ends_apart && !main_.is_frozen() &&
        model_.predicts_tokens())
      blocks_.tied = vocabulary_matrix(model_, main_);
    return std::move(blocks_);
  }

 private:
  /// Text is as long as the micro-batch is padded to.
  [[nodiscard]] Count padded(const Stack& stack) const {
    const Count longest = length_of(stack, workload_);
    return stack.embeds_tokens() && split_.length > 0
               ? ceil_div(longest * split_.length, workload_.seq_len)
               : longest;
  }

  [[nodiscard]] Count source_length() const {
    return model_.encoder ? padded(*model_.encoder) : workload_.seq_len;
  }

  void add_front_end(LayerWriter& out, bool owns_table) {
    const Stack& stack = out.stack;
    if (stack.patches) write(*stack.patches, out);
    if (stack.audio) write(*stack.audio, out);
    if (stack.latents) write(*stack.latents, out);
    if (stack.embeds_tokens()) write_embedding(model_, owns_table, out);
    const Block own = out.finish();
    Block& all = blocks_.kinds.front();
    all.operators.insert(all.operators.end(), own.operators.begin(), own.operators.end());
    for (const Exchange exchange : all_of<Exchange>()) {
      for (const auto traffic : {&Block::forward_traffic, &Block::backward_traffic}) {
        (all.*traffic)[exchange].calls += (own.*traffic)[exchange].calls;
        (all.*traffic)[exchange].bytes += (own.*traffic)[exchange].bytes;
      }
    }
    all.input += own.input;
    all.output += own.output;
  }

  static void write_layer(const LayerType& type, LayerWriter& out) {
    out.streams = static_cast<double>(type.streams);
    for (Count norm = 0; norm < type.norms; ++norm) out.add_stream_norm();
    type.for_each([&](const auto& sublayer) { write(sublayer, out); });
    out.add_parameters(type.extra_parameters);
    out.streams = 1;
  }

  Block finished(LayerWriter& out) const {
    Block block = out.finish();
    block.output += carried_;
    if (block.operators.front().forward_only) block.backward_traffic = {};
    return block;
  }

  void add_layers(LayerWriter& out, Count layers) {
    const Stack& stack = out.stack;
    std::vector<LayerType> written;
    std::vector<std::optional<std::size_t>> kinds(stack.layer_types.size());
    const std::size_t first = blocks_.kinds.size();
    for (Count index = 0; index < layers; ++index) {
      std::optional<std::size_t>& kind = kinds[stack.type_of(index)];
      if (!kind) {
        LayerType type =
            for_length(stack.layer_types[stack.type_of(index)], length_of(stack, workload_));
        kind = first + (std::ranges::find(written, type) - written.begin());
        if (*kind == blocks_.kinds.size()) {
          write_layer(type, out);
          blocks_.kinds.push_back(finished(out));
          written.push_back(std::move(type));
        }
      }
      blocks_.append(*kind, 1);
    }
  }

  /// Leaves its last layer open, for what follows it.
  void start_earlier_stack(LayerWriter& out) {
    const Stack& stack = out.stack;
    add_front_end(out, true);
    // The main stack's embeddings pass through on their way to its first layer.
    carried_ = main_.own_tokens * main_.hidden * main_.stream_width;
    add_layers(out, stack.layers - 1);
    write_layer(
        for_length(stack.layer_types[stack.type_of(stack.layers - 1)], length_of(stack, workload_)),
        out);
    for (Operator& op : out.block.operators) op.trailing = false;
    if (stack.final_norm) out.add_stream_norm();
    out.add_parameters(stack.output_parameters);
  }

  void add_tower(const VisionTower& tower) {
    const Count clips = workload_.images * clips_of(*tower.stack.patches, workload_);
    LayerWriter out(tower.stack, {samples_ * clips, padded(tower.stack)}, workload_, split_);
    if (workload_.vision_tower == TowerTraining::frozen) out.freeze();
    start_earlier_stack(out);
    write_projector(tower, model_.stack.hidden, out);
    blocks_.append(finished(out));
    blocks_.kinds.back().output = std::exchange(carried_, {});
  }

  void add_encoder(const Stack& encoder) {
    LayerWriter out(encoder, {samples_, padded(encoder)}, workload_, split_);
    start_earlier_stack(out);
    out.add({.name = "encoded",
             .saved_activations = split_.casts ? Bytes{} : out.stream,
             .launches = 0});
    blocks_.append(finished(out));
    carried_ = out.own_tokens * out.hidden * out.stream_width;
  }

  const LayerStack& model_;
  const Workload& workload_;
  const Split& split_;
  double samples_;
  LayerWriter main_;
  Blocks blocks_;
  /// What a pipeline sends on beside the stack's own stream.
  Bytes carried_;
};

}  // namespace

Blocks blocks_of(const LayerStack& model, const Workload& workload, const Split& split) {
  return StackBuilder(model, workload, split).build();
}

}  // namespace rehearse
