#pragma once

#include "models/training/result.hpp"

namespace rehearse {

/// Each value behind a result that was guessed and that matters, and each warning.
Notes notes_on(const Result& result, const Coefficients& coefficients);

}  // namespace rehearse
