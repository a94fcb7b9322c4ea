#pragma once

#include "models/workload/layer_stack.hpp"
#include "tools/io/scenario/keys.hpp"

namespace rehearse {

inline constexpr Count kMaxWidth = 100'000'000;
inline constexpr Count kMaxParameters = 1'000'000'000'000'000;
inline constexpr Count kMostExtra = kMaxParameters / kMaxLayers;
/// Along one side of an image.
inline constexpr Count kMaxPixels = 16'384;

/// Zero means that a feature is absent, and is not written.
template <class Owner>
Key<Owner> size_key(std::string_view name, Count Owner::*field, Count least,
                    Count most = kMaxWidth) {
  return key(name, field, count_type(least, most)).written_if([field](const Owner& owner) {
    return owner.*field > 0;
  });
}

/// Written only where it differs from the default.
template <class Owner>
Key<Owner> flag_key(std::string_view name, bool Owner::*field) {
  return key(name, field, flag_type()).written_if([field](const Owner& owner) {
    return owner.*field != Owner{}.*field;
  });
}

constexpr Count usual_vectors(Norm norm) { return norm == Norm::layernorm ? 2 : 1; }

template <class Owner>
Key<Owner> norm_key() {
  return key("norm", &Owner::norm, enum_type<Norm>())
      .read_by([](const Node& node, Owner& its, const Catalog&) {
        its.norm = read_enum<Norm>(node);
        its.norm_vectors = usual_vectors(its.norm);
      });
}

template <class Owner>
Key<Owner> norm_vectors_key() {
  return key("norm_vectors", &Owner::norm_vectors, count_type(0, 2))
      .written_if([](const Owner& its) { return its.norm_vectors != usual_vectors(its.norm); });
}

template <class Owner>
Key<Owner> qk_norm_key() {
  return key("qk_norm", &Owner::qk_norm, enum_type<QkNorm>()).written_if([](const Owner& its) {
    return its.qk_norm != QkNorm::none;
  });
}

const Keys<LatentAttention>& latent_keys();
const Keys<LayerType>& layer_type_keys();

/// Fills in the sizes that follow from others, and throws for those that contradict each other.
/// `node` is the map that gave them.
void settle_layer_type(LayerType& type, Count hidden, const Node& node);
void settle_head_dim(Count& head_dim, Count heads, Count hidden, const Node& node);
void require_divisor(Count few, Count many, const char* what, const Node& node, const char* key);
void check_patches(Count image, Count patch, const Node& node);

}  // namespace rehearse
