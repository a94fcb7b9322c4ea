#pragma once

#include "models/training/lowering/plan.hpp"

namespace rehearse {

/// Writes the pass programs of one rank class.
class PassProgramWriter {
 public:
  PassProgramWriter(const Plan& plan, const Layout& layout, const RankClass& rank)
      : plan_(plan), cluster_(layout.cluster), ranks_(layout.ranks), rank_(rank) {}

  /// Whether the pass is the one that differs from the others of its phase and chunk: the first
  /// forward pass, or the last that makes gradients.
  [[nodiscard]] bool is_special(const Pass& pass, Count micro_batches) const;
  [[nodiscard]] PassProgram pass(Phase phase, Count chunk, bool special) const;
  /// From the last pass to the end of the step.
  [[nodiscard]] PassProgram closing() const;

 private:
  [[nodiscard]] CommCall call(const CommOp& op, int seat = 0) const;
  [[nodiscard]] CommCall paced_call(const CommOp& op) const;
  [[nodiscard]] std::vector<CommCall> calls(const CommOps& ops) const;

  void add_steps(const PassCost& cost, TimeCategory category, Segment& segment) const;
  void add_boundaries(Phase phase, Count position, PassProgram& program) const;
  void add_interference(PassProgram& program) const;

  const Plan& plan_;
  const FoldedCluster& cluster_;
  const std::vector<RankClass>& ranks_;
  const RankClass& rank_;
};

}  // namespace rehearse
