#pragma once

#include <vector>

#include "models/workload/layer_stack.hpp"

namespace rehearse {

/// What one device of a tensor group keeps and reads for one sequence, by its tokens so far.
class KvCache {
 public:
  KvCache(const Stack& stack, Count tensor, Bytes width);

  [[nodiscard]] Bytes held(double context) const;
  /// For one new token.
  [[nodiscard]] Bytes read(double context) const;
  [[nodiscard]] Flops decode_flops(double context) const;
  /// For each token of a prompt, in the mean.
  [[nodiscard]] Flops prefill_flops(double length) const;

 private:
  /// Like layers of attention together.
  struct Layers {
    /// For each key.
    Bytes bytes;
    Flops decode;
    Flops prefill;
    /// The most keys that are kept, and that are read.
    double kept;
    double seen;
  };

  void add(const Attention& attention, double layers, Count tensor, Bytes width);

  std::vector<Layers> layers_;
  /// Of recurrent layers, which does not grow.
  Bytes state_;
};

}  // namespace rehearse
