#pragma once

#include <initializer_list>
#include <string_view>

#include "models/workload/blocks.hpp"

namespace rehearse {

/// What dropout keeps for each value.
inline constexpr Bytes kMask{1};

/// Part of a fused linear layer, which an adapter may target on its own.
struct LinearOutput {
  /// Without one of these names, it gets an adapter only where all linear layers do.
  std::optional<Projection> projection;
  double columns;
};

enum class LinearInput : std::uint8_t {
  /// A norm's result, which is cheap to make again, and in fp32 under autocast.
  normed,
  /// An activation function's, which is cheap to make again.
  activated,
  /// One that the operator before it keeps in any case.
  saved,
  other
};

struct Linear {
  std::string_view name;
  double rows;
  double depth;
  std::initializer_list<LinearOutput> outputs;
  bool bias;
  Bytes input;
  LinearInput source = LinearInput::other;
  /// For experts: how many there are on this device.
  double experts = 0;
  /// Sets of weights among which the rows are shared out.
  double streams = 1;
};

/// Writes the operators with weights into a block, as the fine-tuning method and the layers' code
/// would have them.
class BlockWriter {
 public:
  BlockWriter(const Workload& workload, const Split& split);

  void add(Operator op, double parameters = 0);
  void add_norm(Norm norm, double values, Bytes width, double parameters);
  void add_linear(const Linear& linear);

  /// The matmul with what autocast adds to it.
  void add_matmul(Operator op, double parameters);

  /// From here on, nothing is trained or adapted, and no gradient flows.
  void freeze() { frozen_ = forward_only_ = true; }

  [[nodiscard]] bool is_frozen() const { return frozen_; }

  Block block;

 private:
  /// Returns how many adapters there are.
  double add_adapters(const Linear& linear, bool one_matrix);
  void add_adapter(const Linear& linear, double columns);
  [[nodiscard]] double saved_inputs(const Linear& linear, double matrices, double adapters) const;

  const Workload& workload_;
  const Split& split_;
  Bytes width_;
  /// Of a weight that is neither trained nor quantized.
  Bytes stored_width_;
  bool frozen_;
  bool forward_only_ = false;
  bool interleaves_reference_ = false;
  bool holds_reference_ = false;
};

}  // namespace rehearse
