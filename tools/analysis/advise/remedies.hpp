#pragma once

#include <string>
#include <vector>

#include "models/training/result.hpp"
#include "tools/analysis/predict/context.hpp"

namespace rehearse {

/// A change that makes a job fit.
struct Remedy {
  /// As it would be written in the scenario.
  std::string change;
  Result result;
  /// The same as the settings of the job's library, if it has one.
  std::vector<std::string> in_library{};
};

/// The smallest change of each kind that fits as well as is wanted, each simulated. Where no single
/// one does, they are piled up in turn.
std::vector<Remedy> remedies_for(const Job& job, const Context& context, Fit wanted = Fit::tight);

}  // namespace rehearse
