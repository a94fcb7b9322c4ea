#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "models/hardware/cluster.hpp"

namespace rehearse {

/// For a price that is over six months old, or whose date does not tell.
std::optional<std::string> price_age_warning(const Cluster& cluster,
                                             std::chrono::year_month_day today);

}  // namespace rehearse
