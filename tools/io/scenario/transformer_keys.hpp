#pragma once

#include <array>

#include "models/workload/model.hpp"

namespace rehearse {

/// The plain keys of `kind: transformer`, for the reader and the writer alike.
struct TransformerCount {
  std::string_view key;
  Count Transformer::*field;
  /// Where it is zero, a value of zero is not written.
  Count least;
};

inline constexpr std::array<TransformerCount, 16> kTransformerCounts{{
    {"layers", &Transformer::layers, 1},
    {"hidden", &Transformer::hidden, 1},
    {"heads", &Transformer::heads, 1},
    {"vocab", &Transformer::vocab, 1},
    {"kv_heads", &Transformer::kv_heads, 1},
    {"head_dim", &Transformer::head_dim, 1},
    {"ffn", &Transformer::ffn, 1},
    {"max_positions", &Transformer::max_positions, 0},
    {"embedding_width", &Transformer::embedding_width, 0},
    {"sliding_window", &Transformer::sliding_window, 0},
    {"full_attention_every", &Transformer::full_attention_every, 0},
    {"experts", &Transformer::experts, 0},
    {"experts_per_token", &Transformer::experts_per_token, 0},
    {"expert_ffn", &Transformer::expert_ffn, 0},
    {"shared_expert_ffn", &Transformer::shared_expert_ffn, 0},
    {"dense_layers", &Transformer::dense_layers, 0},
}};

template <class Owner, class Value>
using KeyOf = std::pair<std::string_view, Value Owner::*>;

inline constexpr std::array<KeyOf<Transformer, bool>, 4> kTransformerFlags{{
    {"gated_ffn", &Transformer::gated_ffn},
    {"tied_embeddings", &Transformer::tied_embeddings},
    {"dropout", &Transformer::dropout},
    {"causal", &Transformer::causal},
}};

/// `bias` sets all three.
inline constexpr std::array<KeyOf<Transformer, bool>, 3> kTransformerBiases{{
    {"qkv_bias", &Transformer::qkv_bias},
    {"projection_bias", &Transformer::projection_bias},
    {"ffn_bias", &Transformer::ffn_bias},
}};

inline constexpr std::array<KeyOf<LatentAttention, Count>, 5> kLatentKeys{{
    {"q_rank", &LatentAttention::q_rank},
    {"kv_rank", &LatentAttention::kv_rank},
    {"rope_dim", &LatentAttention::rope_dim},
    {"nope_dim", &LatentAttention::nope_dim},
    {"v_dim", &LatentAttention::v_dim},
}};

inline constexpr std::array<KeyOf<ExtraParameters, Count>, 4> kExtraKeys{{
    {"embedding", &ExtraParameters::embedding},
    {"layer", &ExtraParameters::layer},
    {"expert_layer", &ExtraParameters::expert_layer},
    {"output", &ExtraParameters::output},
}};

}  // namespace rehearse
