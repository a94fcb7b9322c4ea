#pragma once

#include <algorithm>
#include <vector>

#include "models/schedule/pass.hpp"
#include "models/training/cost/device_model.hpp"

namespace rehearse {

/// Blocks `begin` to `end`, exclusive. Block 0 comes before the first layer.
struct BlockRange {
  Count begin = 0;
  Count end = 0;

  [[nodiscard]] Count size() const { return std::max<Count>(0, end - begin); }
  [[nodiscard]] BlockRange within(BlockRange other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

/// What some blocks hold in memory.
struct Footprint {
  Table<ParameterGroup, double> trainable;
  Table<ParameterGroup, double> frozen;
  Table<ParameterGroup, Bytes> frozen_bytes;
  double in_fp8 = 0;
  /// The tensors, and the blocks, that have trainable parameters.
  double tensors = 0;
  double units = 0;
  TableState tables;
  double logits = 0;
  /// For one micro-batch: with no recomputation, with selective, and with full.
  Bytes saved_activations;
  Bytes saved_selective;
  Bytes saved_input;

  /// These are of the largest single block, not sums.
  double largest_trainable = 0;
  double largest_tensor = 0;
  Bytes largest_frozen;
  Bytes largest_saved;
  Bytes largest_selective;
  Bytes largest_input;
  Bytes largest_dropped;
  Bytes largest_temporary;

  void add(const Footprint& other, double times = 1);
};

/// One pass of one micro-batch over some blocks.
struct PassCost {
  Seconds compute;
  /// The parts of `compute` that can hide context-parallel and tensor-parallel traffic.
  Seconds attention;
  Seconds linear;
  double launches = 0;
  /// The parameter tensors that it uses, and the blocks that hold them.
  double tensors = 0;
  double units = 0;
  Table<Exchange, Volume> traffic;

  void add(const PassCost& other, double times = 1);
};

/// The operators of a split model, summed block by block. It depends on the `Split`, the stack and
/// the machines, so that many strategies share one.
class LayerCosts {
 public:
  LayerCosts(const Workload& workload, const SoftwareStack& stack, Split split,
             const std::vector<DeviceModel>& devices, const Coefficients& coefficients);

  [[nodiscard]] Count block_count() const { return run_ends_.back(); }
  [[nodiscard]] double tied() const { return blocks_.tied; }
  /// Without its operators.
  [[nodiscard]] const Block& block(Count index) const {
    return blocks_.kinds[blocks_.runs[run_at(index)].kind];
  }

  /// True only if both hold the same number of the same blocks.
  [[nodiscard]] bool alike(BlockRange a, BlockRange b) const {
    if (a.size() != b.size()) return false;
    return a.size() == 0 || std::max(a.end, b.end) <= run_ends_[run_at(std::min(a.begin, b.begin))];
  }
  [[nodiscard]] Footprint footprint(BlockRange range) const;
  [[nodiscard]] const Footprint& footprint() const { return whole_; }
  [[nodiscard]] PassCost cost(BlockRange range, Phase phase, std::size_t pool) const;
  [[nodiscard]] const PassCost& total(Phase phase, std::size_t pool) const {
    return totals_[pool][phase];
  }
  /// The most by which any pass over any block is faster on this pool than on the first.
  [[nodiscard]] double top_speed(std::size_t pool) const;
  /// Forward and backward through one block, on the first pool.
  [[nodiscard]] Seconds compute_time(Count index) const;

 private:
  [[nodiscard]] std::size_t run_at(Count index) const {
    return std::ranges::upper_bound(run_ends_, index) - run_ends_.begin();
  }
  template <class Visit>
  void for_each_run(BlockRange range, Visit visit) const;

  Blocks blocks_;
  std::vector<Count> run_ends_;
  std::vector<Footprint> footprints_;
  Footprint whole_;
  /// By pool, then by kind of block.
  std::vector<std::vector<Table<Phase, PassCost>>> costs_;
  std::vector<Table<Phase, PassCost>> totals_;
};

}  // namespace rehearse
