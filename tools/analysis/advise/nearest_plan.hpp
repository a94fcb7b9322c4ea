#pragma once

#include <string>
#include <vector>

#include "models/training/result.hpp"
#include "tools/analysis/predict/context.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {

struct NearestPlan {
  /// It does not fit only where no change was found that does.
  Result result;
  /// The settings that lead to it from the scenario; none if that runs as it is.
  std::vector<std::string> changes;
};

/// The legal plan whose degrees are closest to the scenario's, with the first remedy that makes it
/// fit. Throws as the simulation would where no plan is legal.
NearestPlan nearest_plan(const Scenario& scenario, const Context& context);

}  // namespace rehearse
