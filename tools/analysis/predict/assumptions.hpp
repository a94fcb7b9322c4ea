#pragma once

#include "models/training/result.hpp"

namespace rehearse {

/// Each value behind a result that was guessed and that matters, in words.
std::vector<std::string> assumptions_of(const Result& result, const Coefficients& coefficients);

}  // namespace rehearse
