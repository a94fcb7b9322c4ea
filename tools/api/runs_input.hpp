#pragma once

#include "tools/api/commands.hpp"

namespace rehearse {

/// The runs in all the files. Each training log is one.
SharedRuns runs_of(const RunsInput& input, const Call& call);
RunList list_of_runs(const std::vector<MeasuredRun>& runs);

}  // namespace rehearse
