#pragma once

#include "models/coefficients.hpp"
#include "models/training/job/job.hpp"

namespace rehearse {

/// How far a stack fuses its memory-bound kernels: `eager`, `fused` by hand, or `compiled`.
std::string_view fusion_of(const SoftwareStack& stack);

/// What sets the host's costs: the framework, unless a compiler takes it out of the loop.
std::string_view host_style_of(const SoftwareStack& stack);

/// How much longer than usual the host takes for the same Python.
double host_slowdown(const Accelerator& device, const Coefficients& coefficients);
/// Whose code the layers are: plain `modules`, one operation after the other, or the framework's.
std::string_view layer_style_of(const SoftwareStack& stack);

/// How far the optimizer's update is fused.
std::string_view optimizer_style_of(const SoftwareStack& stack);

struct OperatorTime {
  Seconds forward;
  /// The gradient of the input, which the previous layer waits for.
  Seconds backward;
  /// The gradient of the weights, which can be put off.
  Seconds weight_gradient;
};

/// The time that operators take on one device under one software stack: the larger of arithmetic
/// and memory time, each at an efficiency that depends on the shape.
class DeviceModel {
 public:
  /// `slowdown` is what measured runs show of its operators.
  DeviceModel(const Machine& machine, const SoftwareStack& stack, const Coefficients& coefficients,
              double slowdown = 1);

  [[nodiscard]] OperatorTime time(const Operator& op) const;
  [[nodiscard]] DeviceKind kind() const { return kind_; }
  /// A pass over `bytes` by a kernel that does nothing but stream.
  [[nodiscard]] Seconds stream(Bytes bytes) const { return bytes / bandwidth_; }
  [[nodiscard]] double launches(const Operator& op) const {
    return op.launches + (eager_ ? op.eager_passes - 1 : 0);
  }
  /// The host's time to launch one operator.
  [[nodiscard]] Seconds launch() const { return launch_; }
  /// The same with every matrix well shaped, so that no way to split an operator makes it faster.
  [[nodiscard]] DeviceModel without_shape_losses() const {
    DeviceModel device = *this;
    device.minds_shapes_ = false;
    return device;
  }
  /// No matrix work goes faster than this.
  [[nodiscard]] FlopsPerSecond top_rate() const;

 private:
  [[nodiscard]] OperatorTime usual_time(const Operator& op) const;
  [[nodiscard]] double shape_efficiency(const MatrixShape& shape) const;
  [[nodiscard]] Seconds matmul_time(const Operator& op, const MatrixShape& shape) const;
  [[nodiscard]] Seconds attention_time(const Operator& op) const;

  double slowdown_;
  DeviceKind kind_;
  double cores_;
  double matrix_size_;
  bool needs_alignment_;
  bool eager_;
  bool minds_shapes_ = true;
  FlopsPerSecond rate_;
  FlopsPerSecond fp8_rate_;
  FlopsPerSecond attention_rate_;
  BytesPerSecond bandwidth_;
  Seconds kernel_floor_;
  Seconds launch_;
  double wave_tail_;
  double exposed_traffic_;
  double grouped_;
  double wave_rounding_;
  double misaligned_;
  double convolution_ = 1;
  double winograd_ = 1;
  double attention_ramp_;
  double attention_head_ramp_;
  double attention_backward_;
  double scan_efficiency_;
  double scan_backward_;
  double elementwise_traffic_;
  double native_traffic_;
  double scores_traffic_;
  double loss_traffic_;
  double gather_efficiency_;
  double distinct_rows_;
  BytesPerSecond host_gather_rate_;
  double library_traffic_;
};

}  // namespace rehearse
