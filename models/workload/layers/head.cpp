#include <algorithm>
#include <cmath>

#include "models/workload/layers/layer_writer.hpp"

namespace rehearse {
namespace {

/// An encoder predicts only the masked tokens (Devlin et al., 2019).
constexpr double kMaskedShare = 0.15;

void write_loss(double rows, double columns, double depth, LayerWriter& out) {
  const Bytes logits = rows * columns * out.width;
  if (!out.split.fused_loss) {
    out.block.logits = rows * columns;
    if (out.details.softcapped_logits && out.split.unfused_modules)
      out.add({.name = "soft cap",
               .moved = 2 * logits,
               .saved_activations = logits,
               .backward_factor = 1,
               .eager_passes = 3});
    return out.add({.name = "loss",
                    .kind = OperatorKind::loss,
                    .moved = 2 * logits,
                    .backward_factor = 1,
                    .launches = 8});
  }
  // Liger takes as many rows at a time as make logits of the size of their input. For each such
  // slice it reads the weights twice, and adds to their gradient.
  const double slices = std::clamp(std::ceil(columns / depth), 1.0, std::max(rows, 1.0));
  out.block.logits = rows * columns / slices;
  const Bytes weights = columns * depth * out.width;
  out.add({.name = "loss",
           .moved = 3 * logits + (slices - 1) * weights * (out.is_frozen() ? 1 : 4),
           .backward_factor = 0,
           .launches = 6 * slices});
}

void write_language_head(const LayerStack& model, LayerWriter& out) {
  const Split& split = out.split;
  const bool is_plain = split.code.plain_modules;
  const double rows = is_causal(out.stack) || is_plain ? out.tokens : out.tokens * kMaskedShare;
  const double depth = model.embedding_width > 0 ? model.embedding_width : out.hidden;
  if (depth != out.hidden)
    out.add(matmul("project", OperatorKind::linear, {1, rows, out.hidden, depth}, out.width),
            out.hidden * depth);
  // Most frameworks pad the vocabulary so that the matmul stays on the fast path.
  const Count multiple = is_plain ? 1 : 8;
  const auto columns =
      static_cast<double>(ceil_div(model.vocab, multiple * split.tensor) * multiple);
  Operator head = matmul("logits", OperatorKind::linear, {1, rows, columns, depth}, out.width);
  head.saved_activations = is_plain && out.is_frozen() ? Bytes{} : out.stream;
  const bool borrows_weights = model.tied_embeddings && !split.ends_apart;
  head.borrowed_trainable = borrows_weights && !out.is_frozen();
  out.add_matmul(
      head, (borrows_weights ? 0 : vocabulary_matrix(model, out)) + out.stack.output_parameters);
  const bool gathers = split.code.gathers_logits && split.tensor > 1;
  const double scored = gathers ? columns * split.tensor : columns;
  if (gathers) out.block.forward_traffic[Exchange::logit_gather].add(1, rows * scored * out.width);
  write_loss(rows, scored, depth, out);
  out.add_tensor_sum(0, 1);
}

}  // namespace

void write_head(const LayerStack& model, LayerWriter& out) {
  if (model.predicts_tokens()) return write_language_head(model, out);
  const auto extra = static_cast<double>(out.stack.output_parameters);
  if (const auto& latents = out.stack.latents) {
    const double rows = out.sequences * positions_of(*latents, out.workload) / out.split.context;
    const auto channels = static_cast<double>(latents->channels);
    out.add_projection("velocity", rows, out.hidden, channels, true);
    return out.add({.name = "loss", .moved = 3 * rows * channels * kFloat, .launches = 8}, extra);
  }
  const auto classes = static_cast<double>(model.classes);
  if (classes > 0) out.add_projection("classes", out.sequences, out.hidden, classes, true);
  out.block.logits = out.sequences * std::max(classes, 1.0);
  out.add({.name = "classifier", .moved = out.stream, .launches = 8}, extra);
}

}  // namespace rehearse
