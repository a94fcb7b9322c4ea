#pragma once

#include "tools/analysis/advise/search.hpp"
#include "tools/interop/targets.hpp"

namespace rehearse {

struct Export {
  /// With its version.
  std::string software;
  std::optional<Result> plan;
  /// Empty where it is refused.
  std::string text;
  std::vector<std::string> notes;
  std::vector<Diagnostic> refusals;
  /// Where it is refused: the most alike plan that the target takes, and how to ask for that.
  std::optional<Result> nearest;
  std::vector<std::string> nearest_settings;
  std::string file_name{};
  /// Where a job that is described whole misses its own budget or deadline.
  std::vector<std::string> missed_limits{};
};

/// The job that the scenario describes, under the target's framework. Where it leaves the plan
/// open: the recommended one, or the nearest to that which the target takes. Throws `InputError` as
/// `simulate` does.
Export export_to(Target target, Scenario scenario, Objective objective, const Context& context);

}  // namespace rehearse
