#pragma once

#include <vector>

#include "models/training/result.hpp"

namespace rehearse {

inline constexpr std::size_t kTrialPlans = 3;

/// The places of the plans that a trial should run: those that are `taken`, and then each time the
/// one that could best turn out the fastest, which favours plans unlike those before it.
std::vector<std::size_t> worth_trying(const std::vector<Result>& plans,
                                      std::vector<std::size_t> taken, std::size_t count);

}  // namespace rehearse
