#pragma once

#include <string>
#include <vector>

#include "tools/analysis/advise/objective.hpp"
#include "tools/analysis/advise/remedies.hpp"

namespace rehearse {
/// A change that no search makes, and the plan that the same command then gives.
struct Suggestion {
  /// "fp8", "bf16 gradients".
  std::string what;
  Change change;
  /// The time or the cost, and the share of it.
  Objective saves;
  double gain;
  Result result;
};

/// Those that gain more than the error and can still be launched, the largest gain first.
std::vector<Suggestion> suggestions_for(const Result& plan, const Scenario& scenario,
                                        Objective objective, const Solver& solve,
                                        const Context& context);

}  // namespace rehearse
