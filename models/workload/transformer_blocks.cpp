// The saved activations add up to the formulas of Korthikanti et al.,
// https://arxiv.org/abs/2205.05198.
#include <algorithm>
#include <initializer_list>
#include <map>
#include <utility>

#include "models/workload/block_writer.hpp"
#include "models/workload/blocks.hpp"

namespace rehearse {
namespace {

/// An encoder predicts only the masked tokens (Devlin et al., 2019).
constexpr double kMaskedShare = 0.15;

constexpr Bytes kFloat{4};

class TransformerBuilder : BlockWriter {
 public:
  TransformerBuilder(const Transformer& model, const Workload& workload, const Split& split)
      : BlockWriter(workload, split),
        model_(model),
        details_(workload.model.details),
        workload_(workload),
        split_(split),
        width_(split.width()),
        hidden_(static_cast<double>(model.hidden)),
        length_(split.length > 0 ? split.length : workload.seq_len),
        sequences_(static_cast<double>(split.micro_batch * sequences_per_sample(workload))),
        tokens_(sequences_ * length_ / split.context),
        own_tokens_(split.sequence_parallel ? tokens_ / split.tensor : tokens_),
        stream_(own_tokens_ * hidden_ * width_),
        stream_width_(split.casts ? kFloat : width_),
        heads_(shard(model.heads)),
        kv_heads_(shard(model.kv_heads)),
        embedding_width_(model.embedding_width > 0 ? model.embedding_width : hidden_) {}

  Blocks build() && {
    Blocks blocks;
    blocks.append(embedding());
    std::map<std::pair<bool, bool>, std::size_t> kinds;
    for (Count index = 0; index < model_.layers; ++index) {
      const bool sparse = model_.has_experts_in(index);
      const Count every = model_.full_attention_every;
      const bool windowed = model_.sliding_window > 0 &&
                            model_.sliding_window < workload_.seq_len &&
                            (every == 0 || (index + 1) % every != 0);
      const auto [kind, is_new] = kinds.try_emplace({sparse, windowed}, blocks.kinds.size());
      if (is_new) blocks.kinds.push_back(layer(sparse, windowed));
      blocks.append(kind->second, 1);
    }
    blocks.append(output());
    if (model_.tied_embeddings && split_.ends_apart && !is_frozen() &&
        model_.head == Head::language)
      blocks.tied = vocabulary_matrix();
    return blocks;
  }

 private:
  [[nodiscard]] double shard(Count size) const {
    return static_cast<double>(ceil_div(size, split_.tensor));
  }
  [[nodiscard]] double vocabulary_matrix() const { return shard(model_.vocab) * embedding_width_; }
  /// Selective recomputation drops the score matrix or, where none is stored, cheap results.
  [[nodiscard]] bool unfused() const { return split_.attention == AttentionKernel::unfused; }

  Block finish() {
    block.input = block.output = own_tokens_ * hidden_ * stream_width_;
    return std::exchange(block, {});
  }

  void add_norm(Bytes size, double weights) {
    BlockWriter::add_norm(model_.norm, size / width_, width_, weights * model_.norm_vectors);
  }

  void add_stream_norm() {
    BlockWriter::add_norm(model_.norm, own_tokens_ * hidden_, stream_width_,
                          hidden_ * model_.norm_vectors);
  }

  void add_residual() {
    const Bytes mask = model_.dropout ? own_tokens_ * hidden_ * kMask : Bytes{};
    add({.name = "residual",
         .moved = stream_ + 2 * own_tokens_ * hidden_ * stream_width_ + mask,
         .saved_activations = mask,
         .backward_factor = 1,
         .eager_passes = model_.dropout ? 1.6 : 1.0});
  }

  /// The sum over the tensor group that ends a column-split and a row-split matmul.
  void add_tensor_sum(double forward, double backward) {
    if (split_.tensor == 1) return;
    const Bytes whole = tokens_ * hidden_ * width_;
    if (split_.sequence_parallel) {
      // A gather and a scatter each way. The backward pass also gathers the input again, beside
      // a matmul that hides it.
      block.forward_traffic[Exchange::tensor_gather].add(forward + backward, whole);
      block.backward_traffic[Exchange::tensor_gather].add(forward + backward, whole);
    } else {
      block.forward_traffic[Exchange::tensor_reduce].add(forward, whole);
      block.backward_traffic[Exchange::tensor_reduce].add(backward, whole);
    }
  }

  void add_queries_keys_values() {
    const double queries = heads_ * model_.head_dim;
    const double keys = kv_heads_ * model_.head_dim;
    add_linear({"qkv",
                tokens_,
                hidden_,
                {{Projection::query, queries}, {Projection::key, keys}, {Projection::value, keys}},
                model_.qkv_bias,
                stream_,
                LinearInput::normed});
    if (model_.qk_norm != QkNorm::none) {
      add_norm(tokens_ * (queries + keys) * width_,
               model_.qk_norm == QkNorm::shared ? 2.0 * model_.head_dim : queries + keys);
    }
  }

  void add_latent_projections(const LatentAttention& mla) {
    const double queries = heads_ * (mla.nope_dim + mla.rope_dim);
    const auto add_latent = [&](Projection projection, double rank, double shared, double outputs) {
      const Bytes latent = own_tokens_ * rank * width_;
      add_linear({"to latent",
                  own_tokens_,
                  hidden_,
                  {{projection, rank + shared}},
                  model_.qkv_bias,
                  stream_ / 2,
                  LinearInput::normed});
      add_norm(latent, rank);
      add_linear({"from latent",
                  tokens_,
                  rank,
                  {{projection, outputs}},
                  false,
                  latent,
                  LinearInput::normed});
    };
    if (mla.q_rank > 0) {
      add_latent(Projection::query, static_cast<double>(mla.q_rank), 0, queries);
    } else {
      add_linear({"queries", tokens_, hidden_, {{Projection::query, queries}}, false, stream_ / 2});
    }
    add_latent(Projection::value, static_cast<double>(mla.kv_rank),
               static_cast<double>(mla.rope_dim), heads_ * (mla.nope_dim + mla.v_dim));
  }

  /// The mean number of keys that a query attends to.
  [[nodiscard]] double visible_keys(bool windowed) const {
    const double length = workload_.packing ? attention_span(workload_) : length_;
    const double reach = windowed ? std::min<double>(model_.sliding_window, length) : length;
    return model_.causal ? reach * (1 - reach / (2 * length)) : reach;
  }

  void add_stored_attention(double key_dim, double value_dim, Bytes inputs) {
    const double batch = heads_ * sequences_;
    const double queries = tokens_ / sequences_;
    const auto keys = static_cast<double>(length_);
    const double scores = batch * queries * keys;
    Operator match =
        matmul("scores", OperatorKind::product, {batch, queries, keys, key_dim}, width_);
    Operator mix =
        matmul("values", OperatorKind::product, {batch, queries, value_dim, keys}, width_);
    match.repeated = mix.repeated = true;
    match.saved_activations = inputs;
    add(match);
    // Written out, the softmax is made in fp32, and a narrow copy goes on to the values.
    const bool widens = split_.unfused_modules && width_ < kFloat;
    const Bytes kept = widens ? kFloat + (model_.dropout ? Bytes{} : width_) : width_;
    add({.name = "softmax",
         .kind = OperatorKind::scores,
         .moved = scores * (2 * width_ + (widens ? 2 * kFloat : Bytes{})),
         .saved_activations = scores * kept,
         .repeated = true,
         .dropped = true});
    if (model_.dropout) {
      add({.name = "dropout",
           .kind = OperatorKind::scores,
           .moved = scores * (2 * width_ + kMask),
           .saved_activations = scores * (width_ + kMask),
           .backward_factor = 1,
           .repeated = true,
           .dropped = true});
    }
    add(mix);
    add({.name = "transpose",
         .moved = 2 * tokens_ * heads_ * value_dim * width_,
         .backward_factor = 4});
  }

  void add_attention(bool windowed) {
    const auto& mla = model_.mla;
    const auto key_dim = static_cast<double>(mla ? mla->nope_dim + mla->rope_dim : model_.head_dim);
    const auto value_dim = static_cast<double>(mla ? mla->v_dim : model_.head_dim);
    const double kv_heads = mla ? heads_ : kv_heads_;
    const Bytes keys_and_values = tokens_ * kv_heads * (key_dim + value_dim) * width_;
    Bytes inputs = tokens_ * heads_ * key_dim * width_ + keys_and_values;
    const Bytes result = tokens_ * heads_ * value_dim * width_;
    if (mla) {
      add_latent_projections(*mla);
    } else {
      add_queries_keys_values();
    }
    if (model_.positions == Positions::rotary) {
      add({.name = "rotary",
           .moved = 2 * tokens_ * (heads_ + kv_heads) * key_dim * width_,
           .backward_factor = 1,
           .launches = 2,
           .eager_passes = 4.5});
    }
    const bool is_plain = split_.code.plain_modules;
    if (unfused()) {
      // Transformers repeats the keys and values for every head.
      if (is_plain) inputs = tokens_ * heads_ * (2 * key_dim + value_dim) * width_;
      add_stored_attention(key_dim, value_dim, inputs);
    } else {
      // Values that are a view of one projection keep the unrotated queries and keys alive.
      const bool keeps_unrotated =
          is_plain && details_.fused_projections && model_.positions == Positions::rotary;
      const Bytes also_saved =
          (is_plain ? result : Bytes{}) +
          (keeps_unrotated ? tokens_ * (heads_ + kv_heads) * key_dim * width_ : Bytes{});
      const double keys = visible_keys(windowed);
      add({.name = "attention",
           .kind = OperatorKind::fused_attention,
           .shape = {heads_ * sequences_, tokens_ / sequences_, keys / split_.context,
                     (key_dim + value_dim) / 2},
           .flops = Flops{2 * tokens_ * heads_ * keys * (key_dim + value_dim)},
           .moved = inputs + result,
           .saved_activations = inputs + also_saved + tokens_ * heads_ * kFloat,
           .launches = static_cast<double>(split_.context)});
    }
    // Keys and values go round the ring; their gradients follow them in the backward pass.
    const Count reach = windowed
                            ? ceil_div(model_.sliding_window, workload_.seq_len / split_.context)
                            : split_.context;
    const auto hops = static_cast<double>(std::min(split_.context - 1, reach));
    block.forward_traffic[Exchange::context_ring].add(hops, keys_and_values);
    block.backward_traffic[Exchange::context_ring].add(hops, 2 * keys_and_values);
    add_linear({"attention output",
                tokens_,
                heads_ * value_dim,
                {{Projection::output, hidden_}},
                model_.projection_bias,
                result,
                is_plain && !unfused() ? LinearInput::saved : LinearInput::other});
    add_tensor_sum(1, 1);
  }

  void add_feed_forward(double rows, double inner, Bytes input, double experts) {
    const double gate = model_.gated_ffn ? inner : 0;
    add_linear({"up",
                rows,
                hidden_,
                {{Projection::gate, gate}, {Projection::up, inner}},
                model_.ffn_bias,
                input,
                experts == 0 ? LinearInput::normed : LinearInput::other,
                experts});
    // Unfused, a gate's result is kept as well, ReLU keeps its result alone, and `gelu_new` each of
    // its steps.
    const Activation activation = split_.unfused_modules ? details_.activation : Activation::usual;
    const double kept = gate + inner + (split_.unfused_modules ? gate : 0) +
                        (activation == Activation::gelu_new ? 3 * inner : 0);
    const double passes = activation == Activation::gelu_new ? 8 : model_.gated_ffn ? 1.7 : 1.2;
    const bool loops = experts > 0 && split_.code.loops_over_experts;
    add({.name = "activation",
         .moved = rows * (gate + 2 * inner) * width_,
         .saved_activations = rows * kept * width_,
         .launches = loops ? 2 * experts : 1,
         .eager_passes = passes,
         .repeated = !unfused()});
    add_linear({"down",
                rows,
                inner,
                {{Projection::down, hidden_}},
                model_.ffn_bias,
                rows * inner * width_,
                activation == Activation::relu && !model_.gated_ffn ? LinearInput::saved
                                                                    : LinearInput::activated,
                experts});
  }

  /// Routing is taken to be even: every expert gets the same number of tokens.
  void add_experts() {
    const double tokens = tokens_ / split_.tensor;
    const auto experts = static_cast<double>(model_.experts);
    const Bytes routed = tokens * model_.experts_per_token * hidden_ * width_;
    Operator router = matmul("router", OperatorKind::linear, {1, tokens, experts, hidden_}, width_);
    router.launches = 8;
    router.saved_activations = tokens * (hidden_ * width_ + experts * kFloat);
    add(router,
        experts * (hidden_ + (model_.ffn_bias ? 1 : 0)) + model_.extra_parameters.expert_layer);
    const Bytes received = routed * split_.expert_tensor;
    // Tokens are sorted by destination and, after an exchange, again by expert.
    const Bytes sorted = split_.expert > 1 ? routed + received : routed;
    // A loop finds, gathers, scales and adds back the tokens of each expert in turn.
    const double turns = split_.code.loops_over_experts ? experts / split_.expert : 0;
    add({.name = "permute",
         .moved = 2 * sorted,
         .backward_factor = 1,
         .launches = 12 + 4 * turns,
         .eager_passes = 2});
    add_feed_forward(received / (hidden_ * width_),
                     static_cast<double>(ceil_div(model_.expert_ffn, split_.expert_tensor)),
                     received, experts / split_.expert);
    // Plain modules keep each expert's result, for the gradient of its routing weight.
    add({.name = "combine",
         .moved = 2 * sorted,
         .saved_activations = split_.code.plain_modules ? routed : Bytes{},
         .backward_factor = 1,
         .launches = 4 + 4 * turns,
         .eager_passes = 2});
    for (Table<Exchange, Volume>* traffic : {&block.forward_traffic, &block.backward_traffic}) {
      if (split_.expert > 1) (*traffic)[Exchange::expert_dispatch].add(2, routed);
      if (split_.expert_tensor > 1) (*traffic)[Exchange::expert_gather].add(2, received);
    }
  }

  /// Selective recomputation repeats the operators from `first` on, and keeps only their input.
  void recompute_only_from(std::size_t first) {
    for (std::size_t index = 0; index < block.operators.size(); ++index) {
      Operator& op = block.operators[index];
      op.repeated = index >= first;
      op.dropped = op.repeated && op.name != "up";
    }
    // They make half of the layer's sums over the tensor group.
    block.selective_traffic.emplace();
    for (const Exchange exchange : {Exchange::tensor_reduce, Exchange::tensor_gather}) {
      const Volume& all = block.forward_traffic[exchange];
      (*block.selective_traffic)[exchange] = {all.calls / 2, all.bytes / 2};
    }
  }

  Block layer(bool sparse, bool windowed) {
    for (Count norm = 0; norm < model_.norms_per_layer; ++norm) add_stream_norm();
    add_attention(windowed);
    add_residual();
    if (sparse) add_experts();
    const Count inner = sparse ? model_.shared_expert_ffn : model_.ffn;
    const std::size_t mlp = block.operators.size();
    if (inner > 0) {
      add_feed_forward(tokens_, shard(inner), stream_, 0);
      // Dropout keeps a mask of the last matmul's result.
      block.operators.back().trailing = !model_.dropout;
    }
    if (inner > 0 || !split_.sequence_parallel) add_tensor_sum(1, 1);
    if (!sparse && split_.recomputes_dense_mlp && !unfused()) recompute_only_from(mlp);
    add_residual();
    add({.name = "extra", .launches = 0}, static_cast<double>(model_.extra_parameters.layer));
    return finish();
  }

  void add_embedding_projection(double rows) {
    if (embedding_width_ == hidden_) return;
    add(matmul("project", OperatorKind::linear, {1, rows, hidden_, embedding_width_}, width_),
        hidden_ * embedding_width_);
  }

  Block embedding() {
    const Count positions = model_.max_positions > 0 ? model_.max_positions : workload_.seq_len;
    const double position_table = model_.positions == Positions::learned ? hidden_ * positions : 0;
    add({.name = "embedding",
         .kind = OperatorKind::gather,
         .moved = 2 * tokens_ * hidden_ * width_,
         .launches = 4},
        vocabulary_matrix() + position_table + model_.extra_parameters.embedding);
    add_embedding_projection(tokens_);
    add_tensor_sum(1, 0);
    return finish();
  }

  void add_loss(double rows, double columns) {
    const Bytes logits = rows * columns * width_;
    if (workload_.loss != Loss::fused) {
      block.logits = rows * columns;
      if (details_.softcapped_logits && split_.unfused_modules)
        add({.name = "soft cap",
             .moved = 2 * logits,
             .saved_activations = logits,
             .backward_factor = 1,
             .eager_passes = 3});
      return add({.name = "loss",
                  .kind = OperatorKind::loss,
                  .moved = 2 * logits,
                  .backward_factor = 1,
                  .launches = 8});
    }
    // Liger takes as many rows at a time as make logits of the size of their input. For each such
    // slice it reads the weights twice, and adds to their gradient.
    const double slices =
        std::clamp(std::ceil(columns / embedding_width_), 1.0, std::max(rows, 1.0));
    block.logits = rows * columns / slices;
    const Bytes weights = columns * embedding_width_ * width_;
    add({.name = "loss",
         .moved = 3 * logits + (slices - 1) * weights * (is_frozen() ? 1 : 4),
         .backward_factor = 0,
         .launches = 6 * slices});
  }

  Block output() {
    if (model_.final_norm) add_stream_norm();
    if (model_.head == Head::classification) {
      block.logits = sequences_;
      add({.name = "classifier", .moved = stream_, .launches = 8},
          static_cast<double>(model_.extra_parameters.output));
      return finish();
    }
    const bool is_plain = split_.code.plain_modules;
    const double rows = model_.causal || is_plain ? tokens_ : tokens_ * kMaskedShare;
    add_embedding_projection(rows);
    // Most frameworks pad the vocabulary so that the matmul stays on the fast path.
    const Count multiple = is_plain ? 1 : 8;
    const double columns =
        static_cast<double>(ceil_div(model_.vocab, multiple * split_.tensor) * multiple);
    Operator head =
        matmul("logits", OperatorKind::linear, {1, rows, columns, embedding_width_}, width_);
    head.saved_activations = is_plain && is_frozen() ? Bytes{} : stream_;
    const bool borrows_weights = model_.tied_embeddings && !split_.ends_apart;
    head.borrowed_trainable = borrows_weights && !is_frozen();
    add_matmul(head, (borrows_weights ? 0 : vocabulary_matrix()) + model_.extra_parameters.output);
    add_loss(rows, columns);
    add_tensor_sum(0, 1);
    return finish();
  }

  const Transformer& model_;
  const ModelDetails& details_;
  const Workload& workload_;
  const Split& split_;
  Bytes width_;
  double hidden_;
  Count length_;
  double sequences_;
  double tokens_;
  /// Those that this device handles outside the tensor-parallel matmuls.
  double own_tokens_;
  /// The residual stream on this device, as a matmul takes it.
  Bytes stream_;
  /// The width in which it is kept.
  Bytes stream_width_;
  double heads_;
  double kv_heads_;
  double embedding_width_;
};

}  // namespace

Blocks blocks_of(const Transformer& model, const Workload& workload, const Split& split) {
  return TransformerBuilder(model, workload, split).build();
}

}  // namespace rehearse
