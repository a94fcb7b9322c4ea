#include "models/workload/model.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {
namespace {

Count layers_in(const Recommender& model) {
  return static_cast<Count>(model.bottom_mlp.size() + 1 + model.top_mlp.size());
}

Count layers_in(const LayerList& model) {
  Count layers = 0;
  for (const PlainLayers& run : model.layers) layers += run.count;
  return layers;
}

Count layers_in(const Convnet& model) {
  Count layers = 0;
  for (const ConvolutionStage& stage : model.stages) {
    layers += stage.count * static_cast<Count>(stage.layers.size());
  }
  return layers;
}

Count nearest_multiple(double value, Count step) {
  return std::max<Count>(1, std::llround(value / step)) * step;
}

}  // namespace

ModelKind kind_of(const Model& model) {
  if (model.recommender() != nullptr) return ModelKind::recommender;
  if (!model.layer_stack)
    return std::holds_alternative<Convnet>(model.shape) ? ModelKind::convnet : ModelKind::layers;
  const LayerStack& its = *model.layer_stack;
  if (its.stack.latents) return ModelKind::diffusion;
  if (its.stack.audio || (its.encoder && its.encoder->audio)) return ModelKind::speech;
  if (its.stack.patches) return ModelKind::vision_transformer;
  if (its.vision || (its.encoder && its.encoder->patches)) return ModelKind::vision_language;
  if (its.encoder) return ModelKind::encoder_decoder;
  return is_causal(its.stack) ? ModelKind::decoder : ModelKind::encoder;
}

Count layer_count(const Model& model) {
  if (const Recommender* its = model.recommender()) return layers_in(*its);
  if (const auto* its = std::get_if<LayerList>(&model.shape)) return layers_in(*its);
  if (const auto* its = std::get_if<Convnet>(&model.shape)) return layers_in(*its);
  Count layers = 0;
  model.layer_stack->for_each_stack([&](const Stack& its) { layers += its.layers; });
  return layers;
}

Transformer usual_transformer(Count parameters) {
  // Published decoders are about 128 times as wide as they are deep (64 for small ones), with
  // 12 h² parameters in a layer. Round sizes keep the usual degrees of parallelism legal.
  const auto size = static_cast<double>(parameters);
  const double aspect = size < 1e9 ? 64 : 128;
  const double width = std::cbrt(size * aspect / 12);
  Transformer model;
  model.hidden = nearest_multiple(width, width < 512 ? 16 : width < 1800 ? 256 : 1024);
  model.head_dim = width < 512 ? 16 : width < 1800 ? 64 : 128;
  model.heads = model.kv_heads = model.hidden / model.head_dim;
  model.gated_ffn = true;
  const auto hidden = static_cast<double>(model.hidden);
  model.vocab = std::min<Count>(32000, nearest_multiple(size / 8 / hidden, 16));
  const double in_layers = size - 2 * hidden * model.vocab;
  model.layers = nearest_multiple(in_layers / (12 * hidden * hidden), size < 1e9 ? 1 : 4);
  // The feed-forward width takes up what rounding left.
  model.ffn = nearest_multiple((in_layers / model.layers - 4 * hidden * hidden) / (3 * hidden),
                               model.head_dim);
  return model;
}

}  // namespace rehearse
