#pragma once

#include <string>
#include <vector>

#include "models/training/result.hpp"
#include "tools/analysis/advise/pareto_set.hpp"
#include "tools/analysis/predict/context.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {
/// A change that no search makes, simulated with the plan's own strategy.
struct Suggestion {
  /// "fp8", "bf16 gradients".
  std::string what;
  /// As `--set` takes it, with spaces between several.
  std::string change;
  /// What it saves, and how much of it.
  Objective saves;
  double gain;
  Result result;
};

/// Those that gain more than the error and can still be launched, the largest gain first.
std::vector<Suggestion> suggestions_for(const Result& plan, const Scenario& scenario,
                                        const Context& context);

}  // namespace rehearse
