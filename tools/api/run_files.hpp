#pragma once

#include "tools/api/runs_input.hpp"

namespace rehearse {

struct RunFiles {
  std::vector<std::shared_ptr<const Source>> texts;
  /// They are too large to hold.
  std::vector<std::filesystem::path> traces;
};

/// A folder stands for its runs, else its logs, and for `diagnose` or without those its traces.
RunFiles files_of(const RunsInput& input, const Files& files);

}  // namespace rehearse
