#include "models/workload/block_writer.hpp"

#include <algorithm>
#include <functional>

#include "models/workload/phases.hpp"

namespace rehearse {
namespace {

/// NF4 has a doubly quantized scale for each 64 weights (Dettmers et al., 2023), and GPTQ a 16-bit
/// scale and a 4-bit zero for each 128.
constexpr Table<Quantization, Bytes> kQuantizedWidth{{Bytes{4.127 / 8}, Bytes{4.156 / 8}}};
/// bitsandbytes unpacks the scales, shifts them, and unpacks the weights.
constexpr Table<Quantization, double> kUnpackingLaunches{{3, 1}};
/// A grouped matmul starts one kernel for each expert, from a loop that is cheaper than a call.
constexpr double kLaunchesPerGroupedExpert = 0.5;

}  // namespace

BlockWriter::BlockWriter(const Workload& workload, const Split& split)
    : workload_(workload),
      split_(split),
      width_(split.width()),
      stored_width_(split.weights == Weights::autocast ? std::max(width_, width_of(Precision::fp32))
                                                       : width_),
      frozen_(workload.finetune.method != FinetuneMethod::full) {
  if (workload.task == Task::language_modeling) return;
  const std::vector<PhaseWork> phases = phases_of(workload);
  const PhaseWork* reference = phase_of(Role::reference, phases);
  interleaves_reference_ = reference != nullptr && reference->is_interleaved;
  holds_reference_ = interleaves_reference_ || (reference != nullptr && split.code.holds_reference);
}

void BlockWriter::add(Operator op, double parameters) {
  (frozen_ ? op.frozen : op.trainable) += parameters;
  if (op.frozen_width == Bytes{}) op.frozen_width = stored_width_;
  op.in_reference = interleaves_reference_;
  // With adapters, the reference model is the same one with them switched off.
  if (holds_reference_ && !frozen_) op.reference = parameters * stored_width_;
  op.forward_only = op.forward_only || forward_only_;
  if (op.forward_only) op.saved_activations = {};
  block.operators.push_back(op);
}

void BlockWriter::add_norm(Norm norm, double values, Bytes width, double parameters) {
  const Bytes size = values * width;
  Bytes saved = size;
  if (split_.unfused_modules && norm == Norm::rmsnorm) {
    // The input in fp32 and, for the weight's gradient, the normed values.
    const Bytes wide = values * width_of(Precision::fp32);
    saved = wide + (frozen_ ? Bytes{} : workload_.model.details.fp32_norm_weights ? wide : size);
  }
  // In fp32, the casts that make half of its passes fall away.
  const double written_out =
      split_.unfused_modules && width_ >= width_of(Precision::fp32) ? 3.5 : 7;
  // Layer norm is one kernel between two casts; RMS norm is written out, in fp32.
  add({.name = "norm",
       .moved = 2 * values * width_,
       .saved_activations = saved,
       .eager_passes = norm == Norm::rmsnorm ? written_out : 2.0,
       .repeated = split_.selective_by_operator,
       .native = norm == Norm::layernorm},
      parameters);
}

void BlockWriter::add_matmul(Operator op, double parameters) {
  if (split_.casts && op.frozen_width == Bytes{}) {
    const double weights = op.shape.batch * op.shape.columns * op.shape.depth;
    add({.name = "cast",
         .moved = weights * (stored_width_ + width_),
         .saved_activations = weights * width_,
         .backward_factor = frozen_ ? 0.0 : 1.0,
         .launches = 2 * op.launches,
         .native = true});
  }
  add(op, parameters);
}

void BlockWriter::add_linear(const Linear& linear) {
  const double copies = std::max(linear.experts, linear.streams);
  const bool is_grouped = linear.experts > 0 && !split_.code.loops_over_experts;
  const bool one_matrix =
      !split_.code.plain_modules || workload_.model.details.fused_projections || is_grouped;
  double columns = 0;
  double parts = 0;
  for (const LinearOutput& part : linear.outputs) {
    columns += part.columns;
    parts += part.columns > 0 ? 1 : 0;
  }
  const double matrices = one_matrix ? 1 : parts;
  const double modules = matrices * (is_grouped ? 1 : copies);
  // Grouped experts are bare tensors, which no target names.
  const double adapters =
      is_grouped ? 0 : add_adapters(linear, one_matrix && split_.code.plain_modules);

  Operator op = matmul(linear.name, OperatorKind::linear,
                       {copies, linear.rows / copies, columns, linear.depth}, width_);
  op.group = linear.experts > 0 ? ParameterGroup::expert : ParameterGroup::dense;
  op.launches = modules + (is_grouped ? linear.experts * kLaunchesPerGroupedExpert : 0);
  op.tensors = modules * (linear.bias && split_.code.plain_modules ? 2 : 1);
  op.in_fp8 = split_.precision == Precision::fp8;
  if (split_.fp8_weights) op.frozen_width = width_of(Precision::fp8);
  if (!is_grouped) op.result = linear.rows * columns * width_;
  op.dropped = linear.source <= LinearInput::activated && split_.selective_by_operator;
  op.saved_activations =
      linear.input * saved_inputs(linear, matrices, adapters) / (op.in_fp8 ? 2 : 1);
  const double weights = copies * columns * linear.depth;
  const Finetune& finetune = workload_.finetune;
  if (finetune.method == FinetuneMethod::qlora &&
      (linear.experts == 0 || split_.code.quantizes_experts)) {
    op.frozen_width = kQuantizedWidth[finetune.quantization];
    add({.name = "dequantise",
         .moved = weights * (op.frozen_width + width_),
         .backward_factor = 1,
         .launches = modules * kUnpackingLaunches[finetune.quantization],
         .native = true});
  }
  if (op.in_fp8) {
    // The input is read for its scale and again for the cast, and written in both layouts. The
    // same befalls the output's gradient. Tuned kernels cast as they write.
    add({.name = "cast to fp8",
         .moved = (workload_.tuned ? 1 : 3) * linear.input,
         .backward_factor = columns / linear.depth,
         .eager_passes = 3});
  }
  add_matmul(op, weights + (linear.bias ? copies * columns : 0));
}

/// A matrix that casts its input keeps that copy, where the others share the one tensor.
double BlockWriter::saved_inputs(const Linear& linear, double matrices, double adapters) const {
  const double users = frozen_ ? adapters : matrices;
  const bool has_wide_adapters =
      split_.code.plain_modules && is_mixed(split_.precision) && split_.weights != Weights::pure;
  if (frozen_ ? has_wide_adapters || workload_.finetune.dropout > 0
              : split_.casts && linear.source == LinearInput::normed)
    return users;
  return linear.source == LinearInput::saved ? 0 : std::min(users, 1.0);
}

double BlockWriter::add_adapters(const Linear& linear, bool one_matrix) {
  if (!frozen_ || forward_only_) return 0;
  const Table<Projection, bool>& targets = workload_.finetune.targets;
  const bool adapts_all = std::ranges::all_of(targets.values, std::identity());
  double adapters = 0;
  double columns = 0;
  for (const LinearOutput& part : linear.outputs) {
    columns += part.columns;
    if (!(part.projection ? targets[*part.projection] : adapts_all) || part.columns == 0) continue;
    ++adapters;
    if (!one_matrix) add_adapter(linear, part.columns);
  }
  if (!one_matrix || adapters == 0) return adapters;
  add_adapter(linear, columns);
  return 1;
}

void BlockWriter::add_adapter(const Linear& linear, double columns) {
  const auto rank = static_cast<double>(workload_.finetune.rank);
  const double copies = std::max(linear.experts, linear.streams);
  const double rows = linear.rows / copies;
  for (const MatrixShape& shape :
       {MatrixShape{copies, rows, rank, linear.depth}, MatrixShape{copies, rows, columns, rank}}) {
    Operator op = matmul("adapter", OperatorKind::linear, shape, width_);
    op.trainable = copies * shape.columns * shape.depth;
    op.is_adapter = true;
    op.group = linear.experts > 0 ? ParameterGroup::expert : ParameterGroup::dense;
    op.launches = op.tensors = copies;
    op.saved_activations = linear.rows * rank * width_ / 2;
    block.operators.push_back(op);
  }
  if (workload_.finetune.dropout > 0) {
    const double inputs = linear.rows * linear.depth;
    block.operators.push_back({.name = "dropout",
                               .moved = inputs * (2 * width_ + kMask),
                               .saved_activations = inputs * kMask,
                               .backward_factor = 1,
                               .launches = copies,
                               .native = true});
  }
  // Fused, the second matmul adds to the output in place, and the first to the input's gradient.
  block.operators.push_back({.name = "add adapter",
                             .moved = linear.rows * columns * width_,
                             .backward_factor = linear.depth / columns,
                             .launches = 2 * (copies - 1),
                             .eager_passes = 4,
                             .native = true});
  if (split_.code.plain_modules && is_mixed(split_.precision) && split_.weights != Weights::pure) {
    // PEFT widens the input for its fp32 adapter, and autocast narrows it again.
    block.operators.push_back(
        {.name = "cast for adapter",
         .moved = 2 * linear.rows * linear.depth * (width_ + width_of(Precision::fp32)),
         .backward_factor = 1,
         .launches = 4 * copies,
         .native = true});
  }
}

}  // namespace rehearse
