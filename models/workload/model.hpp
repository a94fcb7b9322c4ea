#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/hardware/accelerator.hpp"

namespace rehearse {

inline constexpr Count kMaxLayers = 100'000;

enum class Norm : std::uint8_t { layernorm, rmsnorm };
constexpr auto names_of(Norm /*tag*/) { return spelled("layernorm", "rmsnorm"); }

enum class Positions : std::uint8_t { learned, rotary, alibi };
constexpr auto names_of(Positions /*tag*/) { return spelled("learned", "rotary", "alibi"); }

/// A norm on queries and keys: one weight vector for all heads, or weights for every head.
enum class QkNorm : std::uint8_t { none, shared, per_head };
constexpr auto names_of(QkNorm /*tag*/) { return spelled("none", "shared", "per_head"); }

enum class Head : std::uint8_t { language, classification };
constexpr auto names_of(Head /*tag*/) { return spelled("language", "classification"); }

struct LatentAttention {
  /// Zero for a full query projection.
  Count q_rank = 0;
  Count kv_rank = 0;
  Count rope_dim = 0;
  Count nope_dim = 0;
  Count v_dim = 0;
};

/// Parameters that take memory but next to no time, such as token types, a pooler or sinks.
struct ExtraParameters {
  Count embedding = 0;
  Count layer = 0;
  Count expert_layer = 0;
  Count output = 0;
};

/// docs/format.md explains each field, under the same name. Zero means that a feature is absent.
struct Transformer {
  Count layers = 0;
  Count hidden = 0;
  Count heads = 0;
  Count vocab = 0;
  Count kv_heads = 0;
  Count head_dim = 0;
  Count ffn = 0;
  bool gated_ffn = false;
  bool tied_embeddings = false;
  bool qkv_bias = false;
  bool projection_bias = false;
  bool ffn_bias = false;
  Norm norm = Norm::rmsnorm;
  Count norms_per_layer = 2;
  /// Weight vectors in one norm: a scale and a shift, a scale, or neither.
  Count norm_vectors = 1;
  bool final_norm = true;
  QkNorm qk_norm = QkNorm::none;
  Positions positions = Positions::rotary;
  /// Rows of a learned position table; zero for as many as the sequence has.
  Count max_positions = 0;
  /// The width of the embeddings, where they are projected to `hidden` and back.
  Count embedding_width = 0;
  bool dropout = false;
  bool causal = true;
  Head head = Head::language;
  Count sliding_window = 0;
  Count full_attention_every = 0;
  Count experts = 0;
  Count experts_per_token = 0;
  Count expert_ffn = 0;
  Count shared_expert_ffn = 0;
  Count dense_layers = 0;
  Count experts_every = 0;
  std::optional<LatentAttention> mla;
  ExtraParameters extra_parameters;

  [[nodiscard]] bool has_experts_in(Count layer) const {
    return experts > 0 && layer >= dense_layers &&
           (experts_every == 0 || (layer - dense_layers) % experts_every == 0);
  }
};

enum class Interaction : std::uint8_t { dot, concat, cross };
constexpr auto names_of(Interaction /*tag*/) { return spelled("dot", "concat", "cross"); }

enum class EmbeddingGradients : std::uint8_t { sparse, dense };
constexpr auto names_of(EmbeddingGradients /*tag*/) { return spelled("sparse", "dense"); }

struct EmbeddingTables {
  Count count = 1;
  Count rows = 0;
  Count dim = 0;
  double lookups = 1;
};

struct Recommender {
  std::vector<EmbeddingTables> tables;
  Count dense_features = 0;
  std::vector<Count> bottom_mlp;
  std::vector<Count> top_mlp;
  Interaction interaction = Interaction::dot;
  EmbeddingGradients embedding_gradients = EmbeddingGradients::sparse;
};

/// Figures are for the forward pass of one sample through one layer.
struct PlainLayers {
  Count count = 1;
  Count parameters = 0;
  Flops flops;
  Bytes bytes_moved;
  Bytes activation_bytes;
  Bytes output_bytes;
};

struct LayerList {
  std::vector<PlainLayers> layers;
  double backward_factor = 2;
};

/// A convolution with its activation. A dense layer is one with an output of 1 x 1.
struct Convolution {
  Count inputs = 0;
  Count outputs = 0;
  /// Weights for each pair of channels: 9 for 3 x 3.
  Count taps = 1;
  /// The side of the output image.
  Count side = 1;
  Count stride = 1;
  /// Batch norm, in place of a bias.
  bool norm = false;
  /// Its output is added to a shortcut, or pooled.
  bool merges = false;
};

struct ConvolutionStage {
  Count count = 1;
  std::vector<Convolution> layers;
};

struct Convnet {
  std::vector<ConvolutionStage> stages;
};

/// The names of the alternatives of `Model::shape`.
inline constexpr auto kModelKinds = spelled("transformer", "recommender", "layers", "convnet");

/// `gelu_new` is written out in simple operations, each of which keeps its input.
enum class Activation : std::uint8_t { usual, relu, gelu_new };
constexpr auto names_of(Activation /*tag*/) { return spelled("usual", "relu", "gelu_new"); }

/// What tells models of one shape apart.
struct ModelDetails {
  std::optional<double> rope_theta;
  /// The factor of Llama 3.1's stretching of long wavelengths.
  std::optional<double> rope_scaling;
  Activation activation = Activation::usual;
  /// The logits pass through a tanh, as in Gemma 2.
  bool softcapped_logits = false;
  /// One matrix gives queries, keys and values, and one the gate and the up projection.
  bool fused_projections = false;
  /// RMS norm applies its weight before it leaves fp32.
  bool fp32_norm_weights = false;
  /// Transformers has no `sdpa` attention for it, and falls back on `eager`.
  bool lacks_sdpa = false;
};

struct Model {
  /// The catalog's name, or that of the file or the family.
  std::string name;
  std::variant<Transformer, Recommender, LayerList, Convnet> shape;
  /// The sequence length and batch that it was trained with, where they are known.
  std::optional<Count> usual_seq_len;
  std::optional<Count> usual_batch;
  /// What reading it had to guess or leave out.
  std::vector<std::string> assumptions;
  Provenance provenance;
  ModelDetails details{};

  [[nodiscard]] const Transformer* transformer() const { return std::get_if<Transformer>(&shape); }
  [[nodiscard]] const Recommender* recommender() const { return std::get_if<Recommender>(&shape); }
};

/// As software tells models apart.
enum class ModelKind : std::uint8_t { decoder, encoder, convnet, recommender, layers };
constexpr auto names_of(ModelKind /*tag*/) {
  return spelled("decoder", "encoder", "convnet", "recommender", "layers");
}
ModelKind kind_of(const Model& model);

/// The layers that a pipeline shares out.
Count layer_count(const Model& model);

/// A Llama-like decoder with close to this many parameters.
Transformer usual_transformer(Count parameters);

}  // namespace rehearse
