#include "models/training/cost/device_model.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {
namespace {

/// A GPU's matrix units work on the output in tiles of about this side, and its ordinary cores on
/// half of it. Either can be narrowed.
constexpr double kTileSide = 128;
constexpr double kSmallestTileSide = 32;
/// Beyond this depth a library splits the sum over several cores.
constexpr double kSplitDepth = 4096;

double filled(double size, double unit) { return size / (std::ceil(size / unit) * unit); }

double saturation(double amount, double half_point) { return amount / (amount + half_point); }

/// What is left of the rate when the last wave of tiles takes as long as a full one, with the tile
/// that loses least. Smaller tiles load more for each sum.
double whole_waves(const MatrixShape& shape, double cores) {
  struct Tile {
    double rows;
    double columns;
    double efficiency;
  };
  constexpr std::array<Tile, 5> kTiles{
      {{256, 128, 1}, {128, 256, 1}, {128, 128, 0.92}, {128, 64, 0.78}, {64, 64, 0.6}}};
  double best = 0;
  for (const Tile& tile : kTiles) {
    const double count =
        shape.batch * std::ceil(shape.rows / tile.rows) * std::ceil(shape.columns / tile.columns);
    best = std::max(best, tile.efficiency * filled(count, cores) * filled(shape.rows, tile.rows) *
                              filled(shape.columns, tile.columns));
  }
  return best;
}

/// With few rows, a library splits the sums over all cores, and mostly waits for the weights. Its
/// narrowest tile still has 64 rows, which shows where arithmetic is scarce beside bandwidth.
double few_rows_efficiency(double rows) {
  constexpr double kFewRows = 256;
  return 0.8 * filled(rows, 64) * std::clamp(2 - rows / kFewRows, 0.0, 1.0);
}

bool is_aligned(double size) { return std::fmod(size, 8) == 0; }

/// Kernels have been widened and fused year by year. Those for 16-bit values lagged most: they
/// moved single values, and went through fp32 or another layout on the way.
double age_factor(const SoftwareStack& stack, const Coefficients& c) {
  const Count age = stack.framework->kernel_age;
  // Kernels that were fused by hand have changed half as much.
  return 1 + age * (fusion_of(stack) == "fused" ? 0.5 : 1) *
                 c("elementwise.age", is_mixed(stack.precision) ? "narrow" : "");
}

double unfused_work(const SoftwareStack& stack, const Coefficients& c) {
  return c("elementwise.framework", stack.framework->fitted_as) * age_factor(stack, c);
}

/// A CPU's cores also have to work on each value, and few of them cannot keep a wide memory busy.
BytesPerSecond streaming_rate(const Accelerator& device, const Coefficients& c) {
  const BytesPerSecond rate =
      device.memory_bandwidth * c("memory.efficiency", name_of(device.kind));
  if (device.kind != DeviceKind::cpu) return rate;
  return std::min(rate, kGigabytePerSecond * c("memory.core_rate") * device.cores);
}

/// The speed of its kernels, over that in an ordinary job on mature software.
double kernel_speed(const SoftwareStack& stack, const Coefficients& c) {
  return stack.tuned ? c("kernel.tuned") : stack.young ? c("kernel.young") : 1;
}

/// The variant of `loss.traffic`.
std::string_view loss_kernel_of(const SoftwareStack& stack) {
  if (stack.loss == Loss::sixteen_bit) return name_of(stack.loss);
  return stack.framework->layers.plain_modules && fusion_of(stack) != "eager"
             ? "kernel"
             : layer_style_of(stack);
}

/// Plain modules have their detours through fp32 counted, which is most of what age stands for.
double native_work(const SoftwareStack& stack, const Coefficients& c) {
  return layer_style_of(stack) == "modules" ? 1 : unfused_work(stack, c);
}

}  // namespace

std::string_view fusion_of(const SoftwareStack& stack) {
  if (stack.compiled || stack.framework->kernels == Fusion::compiled)
    return name_of(Fusion::compiled);
  return name_of(stack.fused_kernels ? Fusion::fused : Fusion::eager);
}

std::string_view layer_style_of(const SoftwareStack& stack) {
  return has_plain_modules(stack) && fusion_of(stack) == "eager"
             ? "modules"
             : std::string_view(stack.framework->fitted_as);
}

std::string_view optimizer_style_of(const SoftwareStack& stack) {
  const OptimizerKernel kernel = stack.framework->optimizer_kernel;
  return kernel == OptimizerKernel::like_layers
             ? fusion_of(stack)
             : name_of(kernel == OptimizerKernel::fused ? Fusion::fused : Fusion::eager);
}

std::string_view host_style_of(const SoftwareStack& stack) {
  if (stack.runs_graphs) return "compiled";
  return stack.compiled ? "inductor" : std::string_view(stack.framework->host_fitted_as);
}

double host_slowdown(const Accelerator& device, const Coefficients& c) {
  return device.arm_host ? c("host.arm") : 1;
}

DeviceModel::DeviceModel(const Machine& machine, const SoftwareStack& stack, const Coefficients& c,
                         double slowdown)
    : slowdown_(slowdown),
      kind_(machine.accelerator->kind),
      cores_(static_cast<double>(machine.accelerator->cores)),
      matrix_size_(static_cast<double>(machine.accelerator->matrix_size)),
      eager_(fusion_of(stack) == "eager"),
      bandwidth_(streaming_rate(*machine.accelerator, c) * machine.device_share *
                 std::min(kernel_speed(stack, c), 1.0)),
      kernel_floor_(kMicrosecond * c("kernel.floor", name_of(kind_))),
      launch_(kMicrosecond * c("host.launch", host_style_of(stack)) *
              host_slowdown(*machine.accelerator, c)),
      wave_tail_(c("matmul.wave_tail")),
      exposed_traffic_(kind_ == DeviceKind::cpu ? 0 : c("matmul.exposed_traffic", name_of(kind_))),
      grouped_(c("matmul.grouped", name_of(kind_))),
      wave_rounding_(c("matmul.wave_rounding", stack.framework->stream_k ? "split" : "")),
      misaligned_(c("matmul.misaligned")),
      attention_head_ramp_(c("attention.head_ramp")),
      attention_backward_(c("attention.backward")),
      scan_efficiency_(c("scan.efficiency")),
      scan_backward_(c("scan.backward")),
      elementwise_traffic_(c("elementwise.traffic", layer_style_of(stack), fusion_of(stack)) *
                           unfused_work(stack, c)),
      native_traffic_(c("elementwise.traffic", stack.framework->fitted_as, fusion_of(stack)) *
                      native_work(stack, c)),
      scores_traffic_(c("scores.traffic", layer_style_of(stack), fusion_of(stack)) *
                      native_work(stack, c)),
      loss_traffic_(c("loss.traffic", loss_kernel_of(stack)) * age_factor(stack, c)),
      gather_efficiency_(c("gather.efficiency", name_of(kind_))),
      distinct_rows_(c("gather.distinct")),
      host_gather_rate_(machine.accelerator->host_bandwidth * c("gather.from_host")),
      library_traffic_(c("library.traffic", fusion_of(stack)) *
                       (eager_ ? age_factor(stack, c) : 1)) {
  // Launches leave gaps between kernels even while the host keeps ahead on the whole.
  kernel_floor_ += launch_ * c("host.exposed");
  const Accelerator& device = *machine.accelerator;
  for (double* traffic : {&elementwise_traffic_, &native_traffic_})
    *traffic *=
        c("elementwise.uncached", device.architecture) * (stack.tuned ? c("elementwise.tuned") : 1);
  const Precision working = stack.precision == Precision::fp8 && peak_of(device, Precision::bf16)
                                ? Precision::bf16
                                : stack.precision;
  const FlopsPerSecond peak = peak_of(device, working).value_or(FlopsPerSecond{});
  // Matrix units run into the power limit, and so do ordinary cores on the most limited cards.
  constexpr double kUsualSustained = 0.8;
  needs_alignment_ = working >= Precision::tf32;
  const bool on_cores = kind_ == DeviceKind::gpu && !needs_alignment_;
  const double reach = on_cores
                           ? c("matmul.vector", device.architecture) *
                                 std::min(1.0, device.sustained / kUsualSustained)
                           : device.sustained * c("matmul.efficiency",
                                                  device.half_rate ? "half_rate" : name_of(kind_));
  rate_ =
      peak * machine.device_share *
      std::min(reach * c("matmul.generation", device.architecture) * kernel_speed(stack, c), 1.0);
  convolution_ = c("convolution.efficiency", on_cores ? "vector" : name_of(kind_));

  if (kind_ == DeviceKind::gpu)
    convolution_ /= 1 + c("convolution.age") * stack.framework->convolution_age;
  if (on_cores) winograd_ = c("convolution.winograd");
  const double fp8_gain = device.flops[Precision::fp8] / peak;
  fp8_rate_ = rate_ * std::max(1.0, fp8_gain * c("matmul.fp8", name_of(kind_)));

  const AttentionKernel kernel = std::min(stack.attention, device.best_attention);
  // Kernels before FlashAttention 3 do not use the asynchronous matrix units of Hopper. Where
  // those are held back, they gain nothing.
  const bool outdated = kind_ == DeviceKind::gpu && kernel < AttentionKernel::flash3 &&
                        !device.half_rate && device.best_attention == AttentionKernel::flash3;
  const std::string_view variant = kind_ == DeviceKind::gpu ? name_of(kernel) : name_of(kind_);
  attention_ramp_ = c("attention.length_ramp", variant);
  attention_rate_ =
      rate_ * c("attention.efficiency", variant) * (outdated ? c("attention.outdated") : 1);
}

FlopsPerSecond DeviceModel::top_rate() const {
  return std::max({rate_ * std::max(convolution_ * winograd_, 1.0), fp8_rate_, attention_rate_}) /
         slowdown_;
}

double DeviceModel::shape_efficiency(const MatrixShape& shape) const {
  if (!minds_shapes_) return 1;
  if (kind_ == DeviceKind::tpu) {
    // Weights are padded to the matrix unit, whose pipeline also has to fill.
    return filled(shape.depth, matrix_size_) * filled(shape.columns, matrix_size_) *
           saturation(shape.rows, matrix_size_ / 2);
  }
  if (kind_ == DeviceKind::cpu) {
    return filled(shape.columns, 16) * saturation(shape.rows, 8) * saturation(shape.depth, 16);
  }
  const double side = needs_alignment_ ? kTileSide : kTileSide / 2;
  const double used =
      filled(shape.rows, kSmallestTileSide) * filled(shape.columns, kSmallestTileSide);
  const double tiles = shape.batch * shape.rows * shape.columns / used / (side * side) *
                       std::max(1.0, shape.depth / kSplitDepth);
  // Less than a wave is cut into smaller tiles, which fill and drain the cores sooner.
  return used * saturation(tiles, wave_tail_ * cores_ * std::cbrt(std::min(1.0, tiles / cores_))) *
         (tiles > cores_ ? std::pow(whole_waves(shape, cores_), wave_rounding_) : 1);
}

Seconds DeviceModel::matmul_time(const Operator& op, const MatrixShape& shape) const {
  double efficiency = shape_efficiency(shape);
  if (kind_ == DeviceKind::gpu && op.kind == OperatorKind::linear && shape.rows == op.shape.rows)
    efficiency = std::max(efficiency, few_rows_efficiency(shape.rows));
  FlopsPerSecond rate = (op.in_fp8 ? fp8_rate_ : rate_) * efficiency;
  if (op.group == ParameterGroup::expert) rate *= grouped_;
  if (op.kind == OperatorKind::convolution) {
    rate *= convolution_ * (op.small_kernel ? winograd_ : 1);
    // cuDNN's tiles span twice as many channels as the narrowest of a matmul.
    if (kind_ == DeviceKind::gpu && minds_shapes_)
      rate *= filled(std::ceil(shape.columns / kSmallestTileSide), 2);
  }
  // A tile loads its first operands and stores its result with its matrix units idle.
  const auto [shorter, longer] = std::minmax({op.flops / rate, stream(op.moved)});
  Seconds time = longer + shorter * exposed_traffic_;
  // Rows that do not start on 16 bytes rule out the wide loads of the fast kernels.
  const bool aligned = op.padded || (is_aligned(op.shape.columns) && is_aligned(op.shape.depth));
  if (kind_ == DeviceKind::gpu && needs_alignment_ && !aligned && minds_shapes_)
    time *= misaligned_;
  return time + kernel_floor_;
}

Seconds DeviceModel::attention_time(const Operator& op) const {
  const MatrixShape& shape = op.shape;
  double efficiency = saturation(shape.columns, attention_ramp_);
  if (kind_ == DeviceKind::tpu) {
    // The softmax sets the rate, unless a narrow head leaves more of the matrix unit idle.
    efficiency *= std::min(1.0, filled(shape.depth, matrix_size_) * (rate_ / attention_rate_));
  } else {
    // The softmax costs the same for each score, however narrow the head.
    efficiency *= filled(shape.depth, 32) * saturation(shape.depth, attention_head_ramp_) *
                  saturation(shape.batch * shape.rows / 128, wave_tail_ * cores_);
  }
  return std::max(op.flops / (attention_rate_ * efficiency), stream(op.moved));
}

OperatorTime DeviceModel::time(const Operator& op) const {
  const OperatorTime usual = usual_time(op);
  return {usual.forward * slowdown_, usual.backward * slowdown_, usual.weight_gradient * slowdown_};
}

OperatorTime DeviceModel::usual_time(const Operator& op) const {
  const Seconds floor = kernel_floor_ * launches(op);
  const Bytes moved = op.moved * (eager_ ? op.eager_passes : 1);
  const auto both_ways = [&](Seconds forward, double backward_factor) {
    return OperatorTime{
        forward + floor + launch_ * op.stalls, forward * backward_factor + floor, {}};
  };
  switch (op.kind) {
    case OperatorKind::fused_attention:
      return both_ways(attention_time(op), attention_backward_);
    case OperatorKind::scan:
      return both_ways(std::max(op.flops / (rate_ * scan_efficiency_), stream(op.moved)),
                       scan_backward_);
    case OperatorKind::scores:
      return both_ways(stream(op.moved * scores_traffic_), op.backward_factor);
    case OperatorKind::elementwise:
      return both_ways(stream(moved * (op.native ? native_traffic_ : elementwise_traffic_)),
                       op.backward_factor);
    case OperatorKind::loss:
      return both_ways(stream(moved * loss_traffic_), op.backward_factor);
    case OperatorKind::library:
      return both_ways(stream(moved * library_traffic_), op.backward_factor);
    case OperatorKind::gather:
      return both_ways(stream(op.moved / gather_efficiency_), op.backward_factor * distinct_rows_);
    case OperatorKind::host_gather:
      return both_ways(op.moved / host_gather_rate_, op.backward_factor);
    case OperatorKind::plain: {
      // With no shape to go by, it is taken for a matmul with a square weight matrix.
      const double side =
          std::clamp(std::ceil(std::sqrt(op.trainable) / 256) * 256, 1024.0, 8192.0);
      const MatrixShape shape{1, std::max(op.flops.count() / (2 * side * side), 128.0), side, side};
      const Seconds forward = matmul_time(op, shape);
      const Seconds half = forward * op.backward_factor / 2;
      return {forward, half, half};
    }
    default:
      break;
  }
  const MatrixShape& shape = op.shape;
  OperatorTime time{matmul_time(op, shape),
                    matmul_time(op, {shape.batch, shape.rows, shape.depth, shape.columns}),
                    {}};
  if (op.reads_data) time.backward = {};
  const MatrixShape transposed{shape.batch, shape.depth, shape.columns, shape.rows};
  if (op.kind == OperatorKind::product) {
    time.backward += matmul_time(op, transposed);
  } else if (op.has_weight_gradient()) {
    time.weight_gradient = matmul_time(op, transposed);
  }
  return time;
}

}  // namespace rehearse
