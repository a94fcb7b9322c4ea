#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "models/workload/workload.hpp"

namespace rehearse {

enum class OperatorKind : std::uint8_t {
  /// Activations times a weight matrix.
  linear,
  /// Activations times activations, as in unfused attention.
  product,
  convolution,
  fused_attention,
  /// A recurrence that is worked off in chunks of small matmuls, as in Mamba-2.
  scan,
  /// A pass over the stored score matrix of unfused attention.
  scores,
  elementwise,
  /// The softmax over the vocabulary.
  loss,
  /// Batch norm, pooling and ReLU, which every framework takes whole from the vendor's library.
  library,
  /// Reads or writes of scattered rows.
  gather,
  /// The same in host memory, over the link to the host.
  host_gather,
  /// Arithmetic whose shape is not known.
  plain
};

/// `batch` products of a `rows` x `depth` and a `depth` x `columns` matrix. For fused attention,
/// `rows` and `columns` are queries and the keys that each sees, and `depth` is the head size.
struct MatrixShape {
  double batch = 1;
  double rows = 0;
  double columns = 0;
  double depth = 0;
};

/// Experts are replicated over fewer devices than other parameters are.
enum class ParameterGroup : std::uint8_t { dense, expert };
constexpr auto names_of(ParameterGroup /*tag*/) { return spelled("dense", "expert"); }

/// One kernel of the forward pass, on one device, for one micro-batch.
struct Operator {
  std::string_view name;
  OperatorKind kind = OperatorKind::elementwise;
  MatrixShape shape{};
  Flops flops{};
  /// To and from device memory, at the least.
  Bytes moved{};
  /// Until the backward pass.
  Bytes saved_activations{};
  /// Alive only while it runs, beyond the ends of a matmul.
  Bytes temporary{};
  /// What it gives, if selective recomputation by operator may keep that.
  Bytes result{};
  /// What the scores that a mask hides would add.
  Flops masked_flops{};
  /// The work of the backward pass over that of the forward, for kinds that have no `shape`.
  double backward_factor = 1.5;
  double launches = 1;
  /// The launches that the device waits out in the forward pass, since the host needs its result.
  double stalls = 0;
  /// How many times `moved` a framework moves that builds it from simpler kernels.
  double eager_passes = 1;

  double trainable = 0;
  double frozen = 0;
  /// The size of one frozen parameter.
  Bytes frozen_width{};
  /// The reference model's copy of its weights.
  Bytes reference{};
  /// How many tensors hold its parameters.
  double tensors = 1;
  ParameterGroup group = ParameterGroup::dense;

  /// Under selective recomputation: whether it runs again, and whether `saved_activations` is
  /// dropped.
  bool repeated = false;
  bool dropped = false;
  /// No gradient needs its result, so that a full recomputation could stop before it.
  bool trailing = false;
  /// Full recomputation keeps its `result`, and skips it.
  bool kept = false;
  bool in_fp8 = false;
  /// A 3 x 3 or 5 x 5 convolution of stride 1, which Winograd's method does with fewer
  /// multiplications.
  bool small_kernel = false;
  /// Its odd sizes are padded to the fast path, as cuDNN and DLRM's own kernels do.
  bool padded = false;
  /// It trains weights that another operator holds, as a tied output layer does.
  bool borrowed_trainable = false;
  /// The reference model runs it too, in the forward pass.
  bool in_reference = false;
  /// No gradient flows through it.
  bool forward_only = false;
  bool is_adapter = false;
  /// Its input is the data, which needs no gradient.
  bool reads_data = false;
  /// Plain modules too call one kernel for it, where they write others out step by step.
  bool native = false;

  [[nodiscard]] bool has_weight_gradient() const { return trainable > 0 || borrowed_trainable; }
};

/// Traffic that a layer cannot go on without.
enum class Exchange : std::uint8_t {
  tensor_reduce,
  tensor_gather,
  context_ring,
  expert_dispatch,
  expert_gather,
  embedding_dispatch,
  embedding_gather,
  logit_gather
};
constexpr auto names_of(Exchange /*tag*/) {
  return spelled("tensor all-reduce", "tensor gather and scatter", "context ring",
                 "expert dispatch", "expert gather and scatter", "embedding vectors",
                 "embedding gradients", "logits");
}

struct Volume {
  double calls = 0;
  /// Over all the calls.
  Bytes bytes;

  void add(double count, Bytes each) {
    calls += count;
    bytes += count * each;
  }
};

/// Embedding tables that are updated where they lie, and never reduced.
struct TableState {
  double parameters = 0;
  Bytes weights;
  Bytes gradients;
  Bytes optimizer;
  /// Where the three above are only a cache, all of the tables.
  Bytes on_host{};
};

/// One layer, or the work before the first or after the last.
struct Block {
  std::vector<Operator> operators;
  Table<Exchange, Volume> forward_traffic;
  Table<Exchange, Volume> backward_traffic;
  /// Selective recomputation does just what its operators say, and repeats this traffic. Elsewhere
  /// the framework's choice of what to drop is fitted.
  std::optional<Table<Exchange, Volume>> selective_traffic;
  /// What full recomputation keeps of it.
  Bytes input;
  /// What the next pipeline stage needs from this device.
  Bytes output;
  /// Scores over the vocabulary, for one micro-batch.
  double logits = 0;
  TableState tables;
};

/// A model as one device sees it: the block before the layers, the layers, and the block after.
struct Blocks {
  struct Run {
    std::size_t kind;
    Count count;
  };

  std::vector<Block> kinds;
  std::vector<Run> runs;
  /// Trainable parameters of which the first and the last stage each hold a copy.
  double tied = 0;

  void append(std::size_t kind, Count count);
  void append(Block block, Count count = 1);
};

/// How the work is divided, as far as it changes the operators of one device. It is all that the
/// cost of a layer sees of a strategy, and so also the key under which that cost is kept.
struct Split {
  Count micro_batch = 1;
  Count data = 1;
  Count tensor = 1;
  Count context = 1;
  Count expert = 1;
  Count expert_tensor = 1;
  /// The embedding and the output layer are on different stages.
  bool ends_apart = false;
  bool sequence_parallel = false;
  bool sharded_embeddings = false;
  bool host_embeddings = false;
  /// For a recommender: what one device has, and its part of its host's.
  Bytes device_memory{};
  Bytes host_memory{};
  bool recomputes_dense_mlp = false;
  /// Selective recomputation repeats cheap operators, and not the attention scores alone.
  bool selective_by_operator = true;
  /// It keeps only a layer's input and the results of attention and of every second matmul.
  bool keeps_matmul_results = false;
  /// Full recomputation keeps the results of attention's projections.
  bool keeps_projections = false;
  Precision precision = Precision::bf16;
  bool fp8_weights = false;
  AttentionKernel attention = AttentionKernel::flash2;
  /// The size of a stored gradient.
  Bytes gradient_width{};
  /// What the sequences are padded to; zero for `seq_len`.
  Count length = 0;
  /// The same in the fullest micro-batch.
  Count longest = 0;
  Weights weights = Weights::master;
  /// Each matmul casts fp32 weights and inputs down, and the residual stream stays in fp32.
  bool casts = false;
  LayerCode code{};
  /// Norms and activation functions are PyTorch operations, each of which keeps its input.
  bool unfused_modules = false;
  bool fused_loss = false;
  /// The coefficient `routing.scatter`; zero for even routing.
  double routing_scatter = 0;

  auto operator<=>(const Split&) const = default;
  /// Of the keys that a search varies most.
  [[nodiscard]] std::uint64_t hash() const {
    std::uint64_t sum = (ends_apart ? 1U : 0U) + (sequence_parallel ? 2U : 0U) + (casts ? 4U : 0U);
    for (const Count its : {micro_batch, tensor, context, expert, expert_tensor, length})
      sum = sum * 1'000'003 + its;
    return sum * 1'000'003;
  }

  [[nodiscard]] Bytes width() const { return working_width(precision); }
};

/// A matmul with its FLOPs and its least traffic.
Operator matmul(std::string_view name, OperatorKind kind, MatrixShape shape, Bytes width);

Blocks blocks_of(const LayerStack& model, const Workload& workload, const Split& split);
Blocks blocks_of(const Recommender& model, const Workload& workload, const Split& split);
Blocks blocks_of(const LayerList& model, const Workload& workload, const Split& split);
Blocks blocks_of(const Convnet& model, const Workload& workload, const Split& split);
Blocks blocks_of(const Workload& workload, const Split& split);

}  // namespace rehearse
