#include "tools/io/scenario/layer_keys.hpp"

#include <fmt/format.h>

namespace rehearse {
namespace {

const Keys<SparseAttention>& sparse_keys() {
  static const Keys<SparseAttention> kKeys{size_key("top_k", &SparseAttention::top_k, 1).required(),
                                           size_key("heads", &SparseAttention::heads, 0),
                                           size_key("head_dim", &SparseAttention::head_dim, 0)};
  return kKeys;
}

template <class Sublayer>
const Keys<Sublayer>& sublayer_keys();

template <>
const Keys<Attention>& sublayer_keys() {
  static const Keys<Attention> kKeys{size_key("heads", &Attention::heads, 1).required(),
                                     size_key("kv_heads", &Attention::kv_heads, 1),
                                     size_key("head_dim", &Attention::head_dim, 1),
                                     flag_key("causal", &Attention::causal),
                                     flag_key("rotary", &Attention::rotary),
                                     flag_key("qkv_bias", &Attention::qkv_bias),
                                     flag_key("projection_bias", &Attention::projection_bias),
                                     qk_norm_key<Attention>(),
                                     size_key("sliding_window", &Attention::sliding_window, 0),
                                     size_key("chunk", &Attention::chunk, 0),
                                     flag_key("output_gate", &Attention::output_gate),
                                     flag_key("keys_as_values", &Attention::keys_as_values),
                                     flag_key("position_bias", &Attention::position_bias),
                                     key("mla", &Attention::mla, map_type(latent_keys)),
                                     key("sparse", &Attention::sparse, map_type(sparse_keys))};
  return kKeys;
}

template <>
const Keys<CrossAttention>& sublayer_keys() {
  static const Keys<CrossAttention> kKeys{size_key("heads", &CrossAttention::heads, 1).required(),
                                          size_key("head_dim", &CrossAttention::head_dim, 1),
                                          flag_key("bias", &CrossAttention::bias),
                                          qk_norm_key<CrossAttention>()};
  return kKeys;
}

template <>
const Keys<GatedDeltaNet>& sublayer_keys() {
  static const Keys<GatedDeltaNet> kKeys{
      size_key("key_heads", &GatedDeltaNet::key_heads, 1).required(),
      size_key("value_heads", &GatedDeltaNet::value_heads, 1).required(),
      size_key("key_dim", &GatedDeltaNet::key_dim, 1).required(),
      size_key("value_dim", &GatedDeltaNet::value_dim, 1).required(),
      size_key("conv_kernel", &GatedDeltaNet::conv_kernel, 1),
      flag_key("fused_projections", &GatedDeltaNet::fused_projections)};
  return kKeys;
}

template <>
const Keys<Mamba2>& sublayer_keys() {
  static const Keys<Mamba2> kKeys{size_key("heads", &Mamba2::heads, 1).required(),
                                  size_key("head_dim", &Mamba2::head_dim, 1).required(),
                                  size_key("state", &Mamba2::state, 1).required(),
                                  size_key("groups", &Mamba2::groups, 1),
                                  size_key("conv_kernel", &Mamba2::conv_kernel, 1),
                                  size_key("chunk", &Mamba2::chunk, 1),
                                  flag_key("bias", &Mamba2::bias),
                                  flag_key("conv_bias", &Mamba2::conv_bias)};
  return kKeys;
}

template <>
const Keys<Mlp>& sublayer_keys() {
  static const Keys<Mlp> kKeys{size_key("ffn", &Mlp::ffn, 1).required(),
                               flag_key("gated", &Mlp::gated), flag_key("bias", &Mlp::bias)};
  return kKeys;
}

template <>
const Keys<Experts>& sublayer_keys() {
  static const Keys<Experts> kKeys{size_key("count", &Experts::count, 1).required(),
                                   size_key("per_token", &Experts::per_token, 1).required(),
                                   size_key("ffn", &Experts::ffn, 1).required(),
                                   size_key("shared_ffn", &Experts::shared_ffn, 0),
                                   flag_key("gated", &Experts::gated),
                                   flag_key("bias", &Experts::bias)};
  return kKeys;
}

template <>
const Keys<AdaptiveNorm>& sublayer_keys() {
  static const Keys<AdaptiveNorm> kKeys{size_key("vectors", &AdaptiveNorm::vectors, 1, 64),
                                        flag_key("shared", &AdaptiveNorm::shared)};
  return kKeys;
}

template <class Sublayer>
Key<LayerType> sublayer_key(const std::optional<Sublayer>& /*tag*/) {
  return {Sublayer::kName, [] { return map_format(sublayer_keys<Sublayer>()); },
          [](const Node& node, LayerType& type, const Catalog& catalog) {
            type.get<Sublayer>() =
                read_map<Sublayer>(node, sublayer_keys<Sublayer>(), nullptr, catalog);
          },
          [](const LayerType& type) {
            const std::optional<Sublayer>& its = type.get<Sublayer>();
            return its ? write_keys(sublayer_keys<Sublayer>(), *its) : Json();
          }};
}

void settle(Attention& attention, Count hidden, const Node& node) {
  if (attention.kv_heads == 0) attention.kv_heads = attention.heads;
  if (!attention.mla) settle_head_dim(attention.head_dim, attention.heads, hidden, node);
  require_divisor(attention.kv_heads, attention.heads, "key-value heads", node, "kv_heads");
  if (attention.sparse && (attention.sparse->heads > 0) != (attention.sparse->head_dim > 0))
    fail(node.locate("sparse"), "an indexer needs both `heads` and `head_dim`",
         "give both, or neither");
}

void settle(CrossAttention& attention, Count hidden, const Node& node) {
  settle_head_dim(attention.head_dim, attention.heads, hidden, node);
}

void settle(const GatedDeltaNet& net, Count /*hidden*/, const Node& node) {
  require_divisor(net.key_heads, net.value_heads, "key heads", node, "key_heads");
}

void settle(const Mamba2& mamba, Count /*hidden*/, const Node& node) {
  require_divisor(mamba.groups, mamba.heads, "groups", node, "groups");
}

void settle(const Experts& experts, Count /*hidden*/, const Node& node) {
  if (experts.per_token > experts.count)
    fail(node.locate("per_token"),
         fmt::format("a token cannot visit {} of {} experts", experts.per_token, experts.count),
         "give the number of experts that each token visits");
}

}  // namespace

const Keys<LatentAttention>& latent_keys() {
  static const Keys<LatentAttention> kKeys{
      key("q_rank", &LatentAttention::q_rank, count_type(0, kMaxWidth)),
      key("kv_rank", &LatentAttention::kv_rank, count_type(1, kMaxWidth)).required(),
      key("rope_dim", &LatentAttention::rope_dim, count_type(0, kMaxWidth)).required(),
      key("nope_dim", &LatentAttention::nope_dim, count_type(1, kMaxWidth)).required(),
      key("v_dim", &LatentAttention::v_dim, count_type(1, kMaxWidth)).required()};
  return kKeys;
}

const Keys<LayerType>& layer_type_keys() {
  static const Keys<LayerType> kKeys =
      Keys<LayerType>{key("name", &LayerType::name, text_type()).required()} +
      std::apply([](const auto&... each) { return Keys<LayerType>{sublayer_key(each)...}; },
                 Sublayers{}) +
      Keys<LayerType>{
          key("norms", &LayerType::norms, count_type(0, 16)),
          key("streams", &LayerType::streams, count_type(1, 2))
              .written_if([](const LayerType& its) { return its.streams > 1; }),
          key("extra_parameters", &LayerType::extra_parameters, count_type(0, kMostExtra))
              .written_if([](const LayerType& its) { return its.extra_parameters > 0; })};
  return kKeys;
}

void settle_layer_type(LayerType& type, Count hidden, const Node& node) {
  bool is_empty = true;
  const auto settle_one = [&](auto& sublayer) {
    if (!sublayer) return;
    is_empty = false;
    const Node* own = node.find(sublayer->kName);
    if constexpr (requires { settle(*sublayer, hidden, node); })
      settle(*sublayer, hidden, own != nullptr ? *own : node);
  };
  std::apply([&](auto&... each) { (settle_one(each), ...); }, type.sublayers);
  if (is_empty)
    fail(node.locate("name"), fmt::format("the layer type `{}` has no sublayer", type.name),
         "add `attention`, `mlp` or another; docs/models.md lists them");
}

void settle_head_dim(Count& head_dim, Count heads, Count hidden, const Node& node) {
  if (head_dim > 0) return;
  if (hidden % heads != 0)
    fail(node.locate("heads"),
         fmt::format("{} heads do not divide the hidden size of {}", heads, hidden),
         "correct one of the two, or give `head_dim`");
  head_dim = hidden / heads;
}

void require_divisor(Count few, Count many, const char* what, const Node& node, const char* key) {
  if (many % few != 0)
    fail(node.locate(key), fmt::format("{} {} do not divide the {} heads", few, what, many),
         "use a divisor of the number of heads");
}

void check_patches(Count image, Count patch, const Node& node) {
  if (patch > image)
    fail(node.locate("patch"),
         fmt::format("a patch of {} pixels is larger than the image of {}", patch, image),
         "give the side of each in pixels");
}

}  // namespace rehearse
