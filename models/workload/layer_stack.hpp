#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "models/hardware/accelerator.hpp"

// docs/models.md explains each field, under the same name. Zero means that a feature is absent.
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

  bool operator==(const LatentAttention&) const = default;
};

/// Parameters that take memory but next to no time, such as token types, a pooler or sinks.
struct ExtraParameters {
  Count embedding = 0;
  Count layer = 0;
  Count expert_layer = 0;
  Count output = 0;
};

/// Each query attends to the `top_k` keys that a light indexer scores highest.
struct SparseAttention {
  Count top_k = 0;
  /// Of the indexer. Without one, the layer takes an earlier layer's choice.
  Count heads = 0;
  Count head_dim = 0;

  bool operator==(const SparseAttention&) const = default;
};

struct Attention {
  static constexpr std::string_view kName = "attention";
  Count heads = 0;
  Count kv_heads = 0;
  Count head_dim = 0;
  bool causal = true;
  bool rotary = true;
  bool qkv_bias = false;
  bool projection_bias = false;
  QkNorm qk_norm = QkNorm::none;
  Count sliding_window = 0;
  Count chunk = 0;
  bool output_gate = false;
  bool keys_as_values = false;
  bool position_bias = false;
  std::optional<LatentAttention> mla{};
  std::optional<SparseAttention> sparse{};

  bool operator==(const Attention&) const = default;
};

struct CrossAttention {
  static constexpr std::string_view kName = "cross_attention";
  Count heads = 0;
  Count head_dim = 0;
  bool bias = false;
  QkNorm qk_norm = QkNorm::none;

  bool operator==(const CrossAttention&) const = default;
};

struct GatedDeltaNet {
  static constexpr std::string_view kName = "gated_deltanet";
  Count key_heads = 0;
  Count value_heads = 0;
  Count key_dim = 0;
  Count value_dim = 0;
  Count conv_kernel = 4;
  bool fused_projections = false;

  bool operator==(const GatedDeltaNet&) const = default;
};

struct Mamba2 {
  static constexpr std::string_view kName = "mamba2";
  Count heads = 0;
  Count head_dim = 0;
  Count state = 0;
  Count groups = 1;
  Count conv_kernel = 4;
  Count chunk = 256;
  bool bias = false;
  bool conv_bias = true;

  bool operator==(const Mamba2&) const = default;
};

struct Mlp {
  static constexpr std::string_view kName = "mlp";
  Count ffn = 0;
  bool gated = false;
  bool bias = false;

  bool operator==(const Mlp&) const = default;
};

struct Experts {
  static constexpr std::string_view kName = "experts";
  Count count = 0;
  Count per_token = 0;
  Count ffn = 0;
  Count shared_ffn = 0;
  bool gated = false;
  bool bias = false;

  bool operator==(const Experts&) const = default;
};

/// Shifts, scales and gates that follow from a diffusion model's timestep.
struct AdaptiveNorm {
  static constexpr std::string_view kName = "adaptive_norm";
  Count vectors = 6;
  /// One projection serves all layers, each of which adds its own offsets.
  bool shared = false;

  bool operator==(const AdaptiveNorm&) const = default;
};

/// Every type of sublayer, in the order in which a layer runs those that it has.
using Sublayers =
    std::tuple<std::optional<AdaptiveNorm>, std::optional<Attention>, std::optional<GatedDeltaNet>,
               std::optional<Mamba2>, std::optional<CrossAttention>, std::optional<Mlp>,
               std::optional<Experts>>;

struct LayerType {
  std::string name;
  Sublayers sublayers{};
  Count norms = 2;
  /// Sets of weights: two where text and image each have their own.
  Count streams = 1;
  Count extra_parameters = 0;

  bool operator==(const LayerType&) const = default;

  template <class Sublayer>
  std::optional<Sublayer>& get() {
    return std::get<std::optional<Sublayer>>(sublayers);
  }
  template <class Sublayer>
  [[nodiscard]] const std::optional<Sublayer>& get() const {
    return std::get<std::optional<Sublayer>>(sublayers);
  }
  template <class Visit>
  void for_each(Visit visit) const {
    std::apply([&](const auto&... each) { ((each ? visit(*each) : void()), ...); }, sublayers);
  }
};

struct Patches {
  /// The side of an image and of a patch, in pixels.
  Count image = 0;
  Count patch = 0;
  Count channels = 3;
  /// Of a video, in one patch.
  Count frames = 1;
  bool class_token = false;
  bool bias = true;
  /// Every image is scaled to `image`.
  bool fixed_size = true;
};

/// A spectrogram, whose frames two convolutions halve.
struct Audio {
  Count mel_bins = 0;
  Count frames = 0;
};

/// What a diffusion model takes: an autoencoder's latents, and an encoded prompt.
struct Latents {
  /// Values in a token, and the pixels a side and the frames that it stands for.
  Count channels = 0;
  Count patch = 16;
  Count frames = 1;
  Count text_width = 0;
  /// The prompt's tokens join the sequence, where otherwise cross attention reads them.
  bool joint = false;
};

/// Layers of one width, after a front end. Without another front end, it embeds tokens.
struct Stack {
  Count layers = 0;
  Count hidden = 0;
  Norm norm = Norm::rmsnorm;
  Count norm_vectors = 1;
  bool final_norm = true;
  bool dropout = false;
  bool learned_positions = false;
  Count max_positions = 0;
  std::optional<Patches> patches{};
  std::optional<Audio> audio{};
  std::optional<Latents> latents{};
  std::vector<LayerType> layer_types{};
  /// Places in `layer_types`, repeated over all the layers.
  std::vector<std::size_t> pattern{0};
  Count embedding_parameters = 0;
  Count output_parameters = 0;

  [[nodiscard]] std::size_t type_of(Count layer) const { return pattern[layer % pattern.size()]; }
  [[nodiscard]] bool embeds_tokens() const { return !patches && !audio && !latents; }
};

/// It turns images into tokens of a language model.
struct VisionTower {
  Stack stack;
  /// The patches a side that make one token.
  Count merge = 1;
  /// The input widths of the projector's linear layers, and how many such projectors there are.
  std::vector<Count> projector{};
  Count projectors = 1;
};

/// Any transformer or hybrid, as the list of its layers.
struct LayerStack {
  /// These run before `stack`: an encoder that its cross attention reads, and the tower of a
  /// workload with images.
  std::optional<Stack> encoder{};
  std::optional<VisionTower> vision{};
  Stack stack{};
  Count vocab = 0;
  Count embedding_width = 0;
  bool tied_embeddings = false;
  Head head = Head::language;
  Count classes = 0;

  template <class Visit>
  void for_each_stack(Visit visit) const {
    if (vision) visit(vision->stack);
    if (encoder) visit(*encoder);
    visit(stack);
  }
  [[nodiscard]] bool predicts_tokens() const {
    return stack.embeds_tokens() && head == Head::language;
  }
};

/// Whether no token sees a later one.
bool is_causal(const Stack& stack);
/// Those of the first layer that has any. All have the same number.
const Experts* experts_of(const LayerStack& model);
/// The tensor degree has to divide it.
Count splittable_heads(const LayerStack& model);
/// The types of sublayer, attention and front end that the model has, beyond those of a plain
/// decoder.
std::vector<std::string_view> special_layers(const LayerStack& model);

}  // namespace rehearse
