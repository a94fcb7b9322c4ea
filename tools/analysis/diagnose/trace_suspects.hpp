#pragma once

#include "tools/analysis/diagnose/diagnosis.hpp"

namespace rehearse {

/// Sets the diagnosis's `activities`, and adds the suspects that its traces show.
void add_trace_suspects(Diagnosis& diagnosis);

}  // namespace rehearse
