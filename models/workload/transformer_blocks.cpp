// The saved activations add up to the formulas of Korthikanti et al.,
// https://arxiv.org/abs/2205.05198.
#include <algorithm>
#include <initializer_list>
#include <map>
#include <utility>

#include "models/workload/blocks.hpp"

namespace rehearse {
namespace {

/// An encoder predicts only the masked tokens (Devlin et al., 2019).
constexpr double kMaskedShare = 0.15;
/// Four bits, and a doubly quantised scale for each 64 weights (Dettmers et al., 2023).
constexpr Bytes kQuantisedWidth{4.127 / 8};
/// A grouped matmul starts one kernel for each expert, from a loop that is cheaper than a call.
constexpr double kLaunchesPerExpert = 0.5;
constexpr Bytes kMask{1};
constexpr Bytes kFloat{4};

/// Part of a fused linear layer, which an adapter may target on its own.
struct Output {
  Projection projection;
  double columns;
};

struct Linear {
  std::string_view name;
  double rows;
  double depth;
  std::initializer_list<Output> outputs;
  bool bias;
  Bytes input;
  /// Its input comes from a norm or an activation function, and is cheap to make again.
  bool cheap_input = false;
  /// For experts: how many there are on this device.
  double experts = 0;
};

class TransformerBuilder {
 public:
  TransformerBuilder(const Transformer& model, const Workload& workload, const Split& split)
      : model_(model),
        workload_(workload),
        split_(split),
        width_(split.width()),
        hidden_(static_cast<double>(model.hidden)),
        tokens_(static_cast<double>(split.micro_batch) * workload.seq_len / split.context),
        own_tokens_(split.sequence_parallel ? tokens_ / split.tensor : tokens_),
        stream_(own_tokens_ * hidden_ * width_),
        heads_(shard(model.heads)),
        kv_heads_(shard(model.kv_heads)),
        embedding_width_(model.embedding_width > 0 ? model.embedding_width : hidden_),
        frozen_(workload.finetune.method != FinetuneMethod::full) {}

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
    if (model_.tied_embeddings && split_.ends_apart && !frozen_) blocks.tied = vocabulary_matrix();
    return blocks;
  }

 private:
  [[nodiscard]] double shard(Count size) const {
    return static_cast<double>(ceil_div(size, split_.tensor));
  }
  [[nodiscard]] double vocabulary_matrix() const { return shard(model_.vocab) * embedding_width_; }
  /// Selective recomputation drops the score matrix or, where none is stored, cheap results.
  [[nodiscard]] bool unfused() const { return split_.attention == AttentionKernel::unfused; }

  void add(Operator op, double parameters = 0) {
    (frozen_ ? op.frozen : op.trainable) += parameters;
    if (op.frozen_width == Bytes{}) op.frozen_width = width_;
    block_.operators.push_back(op);
  }

  Block finish() {
    block_.input = block_.output = stream_;
    return std::exchange(block_, {});
  }

  void add_norm(Bytes size, double weights) {
    // Layer norm is one kernel between two casts; RMS norm is written out, in fp32.
    add({.name = "norm",
         .moved = 2 * size,
         .saved_activations = size,
         .eager_passes = model_.norm == Norm::rmsnorm ? 7.0 : 2.0,
         .repeated = !unfused()},
        weights * model_.norm_vectors);
  }

  void add_residual() {
    const Bytes mask = model_.dropout ? own_tokens_ * hidden_ * kMask : Bytes{};
    add({.name = "residual",
         .moved = 3 * stream_ + mask,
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
      block_.forward_traffic[Exchange::tensor_gather].add(forward + backward, whole);
      block_.backward_traffic[Exchange::tensor_gather].add(forward + backward, whole);
    } else {
      block_.forward_traffic[Exchange::tensor_reduce].add(forward, whole);
      block_.backward_traffic[Exchange::tensor_reduce].add(backward, whole);
    }
  }

  void add_linear(const Linear& linear) {
    const double copies = std::max(linear.experts, 1.0);
    double columns = 0;
    bool adapted = false;
    for (const Output& part : linear.outputs) {
      columns += part.columns;
      adapted = add_adapter(linear, part) || adapted;
    }
    Operator op = matmul(linear.name, OperatorKind::linear,
                         {copies, linear.rows / copies, columns, linear.depth}, width_);
    op.group = linear.experts > 0 ? ParameterGroup::expert : ParameterGroup::dense;
    op.launches += linear.experts * kLaunchesPerExpert;
    op.in_fp8 = split_.precision == Precision::fp8;
    op.dropped = linear.cheap_input && !unfused();
    if (!frozen_ || adapted) op.saved_activations = op.in_fp8 ? linear.input / 2 : linear.input;
    const double weights = copies * columns * linear.depth;
    if (workload_.finetune.method == FinetuneMethod::qlora) {
      op.frozen_width = kQuantisedWidth;
      add({.name = "dequantise",
           .moved = weights * (kQuantisedWidth + width_),
           .backward_factor = 1,
           .launches = 2});
    }
    if (op.in_fp8) {
      add({.name = "cast to fp8",
           .moved = 1.5 * linear.input,
           .backward_factor = 1,
           .eager_passes = 3});
    }
    add(op, weights + (linear.bias ? copies * columns : 0));
  }

  /// Routed experts get none: as with Mixtral in Hugging Face, no target names their matrices.
  bool add_adapter(const Linear& linear, const Output& part) {
    const Finetune& finetune = workload_.finetune;
    if (!frozen_ || !finetune.targets[part.projection] || linear.experts > 0 || part.columns == 0) {
      return false;
    }
    const auto rank = static_cast<double>(finetune.rank);
    for (const MatrixShape& shape : {MatrixShape{1, linear.rows, rank, linear.depth},
                                     MatrixShape{1, linear.rows, part.columns, rank}}) {
      Operator op = matmul("adapter", OperatorKind::linear, shape, width_);
      op.trainable = shape.columns * shape.depth;
      op.saved_activations = linear.rows * rank * width_ / 2;
      add(op);
    }
    // Fused, the second matmul adds to the output in place, and the first to the input's gradient.
    add({.name = "add adapter",
         .moved = linear.rows * part.columns * width_,
         .backward_factor = linear.depth / part.columns,
         .launches = 0,
         .eager_passes = 4});
    return true;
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
                true});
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
                  true});
      add_norm(latent, rank);
      add_linear({"from latent", tokens_, rank, {{projection, outputs}}, false, latent, true});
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
    const auto length = static_cast<double>(workload_.seq_len);
    const double reach = windowed ? static_cast<double>(model_.sliding_window) : length;
    return model_.causal ? reach * (1 - reach / (2 * length)) : reach;
  }

  void add_stored_attention(double key_dim, double value_dim, Bytes inputs) {
    const double batch = heads_ * split_.micro_batch;
    const double queries = tokens_ / split_.micro_batch;
    const auto keys = static_cast<double>(workload_.seq_len);
    const double scores = batch * queries * keys;
    Operator match =
        matmul("scores", OperatorKind::product, {batch, queries, keys, key_dim}, width_);
    Operator mix =
        matmul("values", OperatorKind::product, {batch, queries, value_dim, keys}, width_);
    match.repeated = mix.repeated = true;
    match.saved_activations = inputs;
    add(match);
    add({.name = "softmax",
         .kind = OperatorKind::scores,
         .moved = 2 * scores * width_,
         .saved_activations = scores * width_,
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
    const Bytes inputs = tokens_ * heads_ * key_dim * width_ + keys_and_values;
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
    if (unfused()) {
      add_stored_attention(key_dim, value_dim, inputs);
    } else {
      const double keys = visible_keys(windowed);
      add({.name = "attention",
           .kind = OperatorKind::fused_attention,
           .shape = {heads_ * split_.micro_batch, tokens_ / split_.micro_batch,
                     keys / split_.context, (key_dim + value_dim) / 2},
           .flops = Flops{2 * tokens_ * heads_ * keys * (key_dim + value_dim)},
           .moved = inputs + result,
           .saved_activations = inputs + tokens_ * heads_ * kFloat,
           .launches = static_cast<double>(split_.context)});
    }
    // Keys and values go round the ring; their gradients follow them in the backward pass.
    const Count reach = windowed
                            ? ceil_div(model_.sliding_window, workload_.seq_len / split_.context)
                            : split_.context;
    const auto hops = static_cast<double>(std::min(split_.context - 1, reach));
    block_.forward_traffic[Exchange::context_ring].add(hops, keys_and_values);
    block_.backward_traffic[Exchange::context_ring].add(hops, 2 * keys_and_values);
    add_linear({"attention output",
                tokens_,
                heads_ * value_dim,
                {{Projection::output, hidden_}},
                model_.projection_bias,
                result});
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
                experts == 0,
                experts});
    add({.name = "activation",
         .moved = rows * (gate + 2 * inner) * width_,
         .saved_activations = rows * (gate + inner) * width_,
         .eager_passes = model_.gated_ffn ? 1.7 : 1.2,
         .repeated = !unfused()});
    add_linear({"down",
                rows,
                inner,
                {{Projection::down, hidden_}},
                model_.ffn_bias,
                rows * inner * width_,
                true,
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
    add({.name = "permute",
         .moved = 2 * sorted,
         .backward_factor = 1,
         .launches = 12,
         .eager_passes = 2});
    add_feed_forward(received / (hidden_ * width_),
                     static_cast<double>(ceil_div(model_.expert_ffn, split_.expert_tensor)),
                     received, experts / split_.expert);
    add({.name = "combine",
         .moved = 2 * sorted,
         .backward_factor = 1,
         .launches = 4,
         .eager_passes = 2});
    for (Table<Exchange, Volume>* traffic : {&block_.forward_traffic, &block_.backward_traffic}) {
      if (split_.expert > 1) (*traffic)[Exchange::expert_dispatch].add(2, routed);
      if (split_.expert_tensor > 1) (*traffic)[Exchange::expert_gather].add(2, received);
    }
  }

  /// Selective recomputation repeats the operators from `first` on, and keeps only their input.
  void recompute_only_from(std::size_t first) {
    for (std::size_t index = 0; index < block_.operators.size(); ++index) {
      Operator& op = block_.operators[index];
      op.repeated = index >= first;
      op.dropped = op.repeated && op.name != "up";
    }
    // They make half of the layer's sums over the tensor group.
    block_.selective_traffic.emplace();
    for (const Exchange exchange : {Exchange::tensor_reduce, Exchange::tensor_gather}) {
      const Volume& all = block_.forward_traffic[exchange];
      (*block_.selective_traffic)[exchange] = {all.calls / 2, all.bytes / 2};
    }
  }

  Block layer(bool sparse, bool windowed) {
    for (Count norm = 0; norm < model_.norms_per_layer; ++norm) add_norm(stream_, hidden_);
    add_attention(windowed);
    add_residual();
    if (sparse) add_experts();
    const Count inner = sparse ? model_.shared_expert_ffn : model_.ffn;
    const std::size_t mlp = block_.operators.size();
    if (inner > 0) {
      add_feed_forward(tokens_, shard(inner), stream_, 0);
      // Dropout keeps a mask of the last matmul's result.
      block_.operators.back().trailing = !model_.dropout;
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

  Block output() {
    if (model_.final_norm) add_norm(stream_, hidden_);
    const double rows = model_.causal ? tokens_ : tokens_ * kMaskedShare;
    add_embedding_projection(rows);
    // Frameworks pad the vocabulary so that the matmul stays on the fast path.
    const double columns = static_cast<double>(ceil_div(model_.vocab, 8 * split_.tensor) * 8);
    Operator head =
        matmul("logits", OperatorKind::linear, {1, rows, columns, embedding_width_}, width_);
    head.saved_activations = stream_;
    const bool borrows_weights = model_.tied_embeddings && !split_.ends_apart;
    head.borrowed_trainable = borrows_weights && !frozen_;
    add(head, (borrows_weights ? 0 : vocabulary_matrix()) + model_.extra_parameters.output);
    block_.logits = rows * columns;
    add({.name = "loss",
         .kind = OperatorKind::loss,
         .moved = 2 * block_.logits * width_,
         .backward_factor = 1,
         .launches = 8});
    add_tensor_sum(0, 1);
    return finish();
  }

  const Transformer& model_;
  const Workload& workload_;
  const Split& split_;
  Bytes width_;
  double hidden_;
  double tokens_;
  /// Those that this device handles outside the tensor-parallel matmuls.
  double own_tokens_;
  /// The residual stream on this device.
  Bytes stream_;
  double heads_;
  double kv_heads_;
  double embedding_width_;
  bool frozen_;
  Block block_;
};

}  // namespace

Blocks blocks_of(const Transformer& model, const Workload& workload, const Split& split) {
  return TransformerBuilder(model, workload, split).build();
}

}  // namespace rehearse
