#pragma once

#include <map>

#include "tools/interop/targets.hpp"

namespace rehearse {

/// The export that a trial of this plan runs; nothing where none can be timed.
std::optional<Target> trial_target(const Result& plan);

/// How many steps each plan runs, if the slowest is predicted to take this long for one.
Count trial_steps(Seconds step_time);

struct TrialFiles {
  /// By their names in the trial's folder.
  std::map<std::string, std::string> texts;
  /// What `run.sh` has to be given, as in a usage line; mostly nothing.
  std::string argument;
  std::vector<std::string> needs;
  /// Where the model that runs is not the user's own.
  std::string stand_in;
};

/// The target must take every plan, and all be on one cluster. `time` is what the trial should
/// take.
TrialFiles write_trial(Target target, const std::vector<Result>& plans, Seconds time,
                       const Catalog& catalog);

}  // namespace rehearse
