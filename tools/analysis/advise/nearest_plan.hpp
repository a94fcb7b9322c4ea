#pragma once

#include "models/training/result.hpp"
#include "tools/analysis/predict/context.hpp"
#include "tools/io/what_if/change.hpp"

namespace rehearse {

struct NearestPlan {
  /// It does not fit only where no change was found that does.
  Result result;
  /// It is empty if the scenario runs as it is.
  Change change;
};

/// The legal plan whose degrees are closest to the scenario's, with the first remedy that makes it
/// fit. Throws as the simulation would where no plan is legal.
NearestPlan nearest_plan(const Scenario& scenario, const Context& context);

}  // namespace rehearse
