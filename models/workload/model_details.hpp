#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/names.hpp"

namespace rehearse {

/// `usual` is SiLU in a gated MLP, and else GELU. `gelu_new` is GELU written out in simple
/// operations, each of which keeps its input.
enum class Activation : std::uint8_t { usual, relu, gelu_new, gelu, silu, relu2, other };
constexpr auto names_of(Activation /*tag*/) {
  return spelled("usual", "relu", "gelu_new", "gelu", "silu", "relu2", "other");
}

/// The function itself, however it is named or written.
constexpr Activation function_of(Activation activation, bool is_gated) {
  if (activation == Activation::usual) return is_gated ? Activation::silu : Activation::gelu;
  return activation == Activation::gelu_new ? Activation::gelu : activation;
}

enum class RouterScore : std::uint8_t { softmax, sigmoid };
constexpr auto names_of(RouterScore /*tag*/) { return spelled("softmax", "sigmoid"); }

/// How tokens choose their experts, and what keeps the experts' loads even.
struct ExpertRouter {
  RouterScore score = RouterScore::softmax;
  /// The weights of a token's experts add up to one, before `scale`.
  bool normalized = true;
  double scale = 1;
  Count groups = 1;
  Count groups_per_token = 1;
  /// The coefficient of the Switch Transformer (Fedus et al., 2021).
  double aux_loss = 0.01;
  /// That loss is taken for each sequence, and not over the batch.
  bool sequence_aux_loss = false;
  /// A bias that follows each expert's load, as in DeepSeek-V3.
  bool expert_bias = false;

  bool operator==(const ExpertRouter&) const = default;
};

/// YaRN's stretching of rotary positions (Peng et al., 2023).
struct Yarn {
  double factor = 1;
  Count original_seq_len = 4096;
  double mscale = 1;
  double mscale_all_dim = 0;
};

/// What tells models of one shape apart.
struct ModelDetails {
  /// Its `model_type` in Transformers, where that is known.
  std::string family;
  std::optional<double> rope_theta;
  /// The factor of Llama 3.1's stretching of long wavelengths.
  std::optional<double> rope_scaling;
  std::optional<Yarn> yarn;
  /// The share of each head that is rotated.
  double rotary_fraction = 1;
  std::optional<double> norm_epsilon;
  Activation activation = Activation::usual;
  /// Attention and the MLP read the same input, as in GPT-NeoX.
  bool parallel_residual = false;
  /// As in Gemma: embeddings are multiplied by the root of the width, and norms by one plus their
  /// weight.
  bool scaled_embeddings = false;
  bool zero_centered_norms = false;
  ExpertRouter router;
  /// What else its layers compute, which takes no time to speak of but needs the model's own code.
  std::string other_operations;
  /// The logits pass through a tanh, as in Gemma 2.
  bool softcapped_logits = false;
  /// One matrix gives queries, keys and values, and one the gate and the up projection.
  bool fused_projections = false;
  /// RMS norm applies its weight before it leaves fp32.
  bool fp32_norm_weights = false;
  /// Transformers has no `sdpa` attention for it, and falls back on `eager`.
  bool lacks_sdpa = false;
  /// Transformers sends every token through every expert, and weighs most results by zero.
  bool runs_all_experts = false;
};

}  // namespace rehearse
