#include "models/generation/kv_cache.hpp"

#include <algorithm>

namespace rehearse {

KvCache::KvCache(const Stack& stack, Count tensor, Bytes width) {
  std::vector<double> counts(stack.layer_types.size());
  for (Count layer = 0; layer < stack.layers; ++layer) ++counts[stack.type_of(layer)];
  for (std::size_t type = 0; type < counts.size(); ++type) {
    const LayerType& layer = stack.layer_types[type];
    if (const auto& attention = layer.get<Attention>())
      add(*attention, counts[type], tensor, width);
    // Engines keep a recurrence's state in fp32.
    const Bytes value = width_of(Precision::fp32) * counts[type];
    if (const auto& mamba = layer.get<Mamba2>())
      state_ += value * ceil_div(mamba->heads, tensor) * mamba->head_dim * mamba->state;
    if (const auto& net = layer.get<GatedDeltaNet>())
      state_ += value * ceil_div(net->value_heads, tensor) * net->key_dim * net->value_dim;
  }
}

void KvCache::add(const Attention& attention, double layers, Count tensor, Bytes width) {
  constexpr double kAll = 1e18;
  const auto limit = [&](Count most) { return most > 0 ? static_cast<double>(most) : kAll; };
  const double kept = std::min(limit(attention.sliding_window), limit(attention.chunk));
  const double seen = std::min(kept, limit(attention.sparse ? attention.sparse->top_k : 0));
  const Flops product{2 * layers * ceil_div(attention.heads, tensor)};
  if (const auto& mla = attention.mla) {
    // Every device keeps the whole latent, and decodes against it without expanding it.
    layers_.push_back({width * layers * (mla->kv_rank + mla->rope_dim),
                       product * (2 * mla->kv_rank + mla->rope_dim),
                       product * (mla->nope_dim + mla->rope_dim + mla->v_dim), kept, seen});
  } else {
    const Flops each = product * 2 * attention.head_dim;
    layers_.push_back(
        {width * layers * 2 * ceil_div(attention.kv_heads, tensor) * attention.head_dim, each, each,
         kept, seen});
  }
  if (const auto& sparse = attention.sparse; sparse && sparse->heads > 0) {
    const Flops scoring{2 * layers * sparse->heads * sparse->head_dim};
    layers_.push_back(
        {width_of(Precision::fp8) * layers * sparse->head_dim, scoring, scoring, kAll, kAll});
  }
}

Bytes KvCache::held(double context) const {
  Bytes sum = state_;
  for (const Layers& its : layers_) sum += its.bytes * std::min(context, its.kept);
  return std::max(sum, Bytes{1});
}

Bytes KvCache::read(double context) const {
  Bytes sum = 2 * state_;
  for (const Layers& its : layers_) sum += its.bytes * std::min(context, its.seen);
  return sum;
}

Flops KvCache::decode_flops(double context) const {
  Flops sum;
  for (const Layers& its : layers_) sum += its.decode * std::min(context, its.seen);
  return sum;
}

Flops KvCache::prefill_flops(double length) const {
  Flops sum;
  for (const Layers& its : layers_) {
    const double reach = std::min(length, its.seen);
    sum += its.prefill * reach * (1 - reach / (2 * length));
  }
  return sum;
}

}  // namespace rehearse
