#pragma once

#include "models/training/lowering/plan.hpp"

namespace rehearse {

/// Writes the scripts of one actor.
class ScriptWriter {
 public:
  ScriptWriter(const Plan& plan, const FoldedCluster& cluster, const Actor& actor)
      : plan_(plan), cluster_(cluster), actor_(actor) {}

  /// Whether the pass is the one that differs from the others of its phase and chunk: the first
  /// forward pass, or the last that makes gradients.
  [[nodiscard]] bool is_special(const Pass& pass, Count micro_batches) const;
  [[nodiscard]] Script pass(Phase phase, Count chunk, bool special) const;
  /// From the last pass to the end of the step.
  [[nodiscard]] Script closing() const;

 private:
  [[nodiscard]] Move move(const Errand& errand, int seat = 0) const;
  [[nodiscard]] std::vector<Move> moves(const Errands& errands) const;

  void add_steps(const PassCost& cost, Cause cause, Segment& segment) const;
  void add_boundaries(Phase phase, Count position, Script& script) const;
  void add_interference(Script& script) const;

  const Plan& plan_;
  const FoldedCluster& cluster_;
  const Actor& actor_;
};

}  // namespace rehearse
