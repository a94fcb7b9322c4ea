#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/notes.hpp"
#include "models/workload/layer_stack.hpp"
#include "models/workload/model_details.hpp"

namespace rehearse {

/// This and the next two are short forms of a `LayerStack`. docs/models.md explains each field.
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

struct VisionTransformer {
  Count layers = 0;
  Count hidden = 0;
  Count heads = 0;
  Count ffn = 0;
  Count image = 224;
  Count patch = 16;
  Count classes = 1000;
  Count channels = 3;
  bool qkv_bias = true;
  bool dropout = false;
  Count extra_parameters = 0;
};

/// Like T5.
struct EncoderDecoder {
  Count encoder_layers = 0;
  Count decoder_layers = 0;
  Count hidden = 0;
  Count heads = 0;
  Count head_dim = 0;
  Count ffn = 0;
  bool gated_ffn = false;
  Count vocab = 0;
  bool tied_embeddings = false;
  bool dropout = false;
  Count position_buckets = 32;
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
inline constexpr auto kModelKinds = spelled("transformer", "recommender", "layers", "convnet",
                                            "vision_transformer", "encoder_decoder", "layer_stack");

struct Model {
  /// The catalog's name, or that of the file or the family.
  std::string name;
  /// As it was written. Of a transformer, all but its reader and writer use `layer_stack`.
  std::variant<Transformer, Recommender, LayerList, Convnet, VisionTransformer, EncoderDecoder,
               LayerStack>
      shape;
  /// The sequence length and batch that it was trained with, where they are known.
  std::optional<Count> usual_seq_len;
  std::optional<Count> usual_batch;
  /// What reading it had to guess or leave out.
  Notes notes;
  Provenance provenance;
  ModelDetails details{};
  std::optional<VisionTower> vision{};
  /// The text of the config.json that it was read from, if any. Other keys may have changed it
  /// since.
  std::shared_ptr<const std::string> config_json{};
  /// From `list_layers`. Null for recommenders, convnets and plain layers.
  std::shared_ptr<const LayerStack> layer_stack{};
  /// Its layers as a few sizes, however they were written. Null where no sizes describe them.
  std::shared_ptr<const Transformer> sizes{};

  [[nodiscard]] const Transformer* transformer() const { return sizes.get(); }
  [[nodiscard]] const Recommender* recommender() const { return std::get_if<Recommender>(&shape); }
};

/// As software tells models apart.
enum class ModelKind : std::uint8_t {
  decoder,
  encoder,
  convnet,
  recommender,
  layers,
  encoder_decoder,
  vision_transformer,
  speech,
  diffusion,
  vision_language
};
constexpr auto names_of(ModelKind /*tag*/) {
  return spelled("decoder", "encoder", "convnet", "recommender", "layers", "encoder_decoder",
                 "vision_transformer", "speech", "diffusion", "vision_language");
}
ModelKind kind_of(const Model& model);

/// Sets `layer_stack` and `sizes` from the shape, with the vision tower if there are images for it.
void list_layers(Model& model, bool has_images = false);

/// Whether its work is counted in tokens of text.
inline bool has_tokens(const Model& model) {
  return model.layer_stack && model.layer_stack->stack.embeds_tokens();
}
inline bool predicts_tokens(const Model& model) {
  return model.layer_stack && model.layer_stack->predicts_tokens();
}
inline bool has_tied_embeddings(const Model& model) {
  return model.layer_stack && model.layer_stack->tied_embeddings;
}
inline const Experts* experts_of(const Model& model) {
  return model.layer_stack ? experts_of(*model.layer_stack) : nullptr;
}

/// The layers that a pipeline shares out.
Count layer_count(const Model& model);

/// A Llama-like decoder with close to this many parameters.
Transformer usual_transformer(Count parameters);

}  // namespace rehearse
