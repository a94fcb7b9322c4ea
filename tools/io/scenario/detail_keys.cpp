#include "tools/io/scenario/detail_keys.hpp"

#include "tools/io/scenario/layer_keys.hpp"

namespace rehearse {
namespace {

template <class Owner, class Type>
Key<Owner> unless_usual(std::string_view name, Type Owner::*field, const ValueType<Type>& type) {
  return key(name, field, type).written_if([field](const Owner& owner) {
    return owner.*field != Owner{}.*field;
  });
}

const Keys<ExpertRouter>& router_keys() {
  static const Keys<ExpertRouter> kKeys{
      unless_usual("score", &ExpertRouter::score, enum_type<RouterScore>()),
      flag_key("normalized", &ExpertRouter::normalized),
      unless_usual("scale", &ExpertRouter::scale, number_type(1e-3, 1e3)),
      unless_usual("groups", &ExpertRouter::groups, count_type(1, 1'000'000)),
      unless_usual("groups_per_token", &ExpertRouter::groups_per_token, count_type(1, 1'000'000)),
      unless_usual("aux_loss", &ExpertRouter::aux_loss, number_type(0, 100)),
      flag_key("sequence_aux_loss", &ExpertRouter::sequence_aux_loss),
      flag_key("expert_bias", &ExpertRouter::expert_bias)};
  return kKeys;
}

const Keys<Yarn>& yarn_keys() {
  static const Keys<Yarn> kKeys{key("factor", &Yarn::factor, number_type(1, 1e6)).required(),
                                key("original_seq_len", &Yarn::original_seq_len, length_type()),
                                key("mscale", &Yarn::mscale, number_type(0, 100)),
                                key("mscale_all_dim", &Yarn::mscale_all_dim, number_type(0, 100))};
  return kKeys;
}

}  // namespace

const Keys<ModelDetails>& detail_keys() {
  static const Keys<ModelDetails> kKeys{
      unless_usual("family", &ModelDetails::family, text_type()),
      key("rope_theta", &ModelDetails::rope_theta, number_type(1, 1e15)),
      key("rope_scaling", &ModelDetails::rope_scaling, number_type(1, 1e6)),
      key("yarn", &ModelDetails::yarn, map_type(yarn_keys)),
      unless_usual("rotary_fraction", &ModelDetails::rotary_fraction, number_type(0, 1)),
      key("norm_epsilon", &ModelDetails::norm_epsilon, number_type(0, 1)),
      unless_usual("activation", &ModelDetails::activation, enum_type<Activation>()),
      flag_key("parallel_residual", &ModelDetails::parallel_residual),
      flag_key("scaled_embeddings", &ModelDetails::scaled_embeddings),
      flag_key("zero_centered_norms", &ModelDetails::zero_centered_norms),
      key("router", &ModelDetails::router, map_type(router_keys)),
      unless_usual("other_operations", &ModelDetails::other_operations, text_type()),
      flag_key("softcapped_logits", &ModelDetails::softcapped_logits),
      flag_key("fused_projections", &ModelDetails::fused_projections),
      flag_key("fp32_norm_weights", &ModelDetails::fp32_norm_weights),
      flag_key("lacks_sdpa", &ModelDetails::lacks_sdpa),
      flag_key("runs_all_experts", &ModelDetails::runs_all_experts)};
  return kKeys;
}

}  // namespace rehearse
