#pragma once

#include "models/training/result.hpp"

namespace rehearse {

/// Each value behind a result that was guessed and that matters, in words.
std::vector<std::string> assumptions_of(const Result& result, const Coefficients& coefficients);

/// Parts of the notes on layers, by which a report finds them.
inline constexpr std::string_view kKernelNote = "is timed as";
inline constexpr std::string_view kUnmeasuredNote = "no measured run has";

}  // namespace rehearse
