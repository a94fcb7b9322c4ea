#pragma once

#include <filesystem>
#include <vector>

#include "tools/io/scenario/catalog.hpp"

namespace rehearse {

/// Each cloud's `vms.csv` at a path in SkyPilot's catalog, from its root down to one such file. Of
/// several versions, the latest counts.
std::vector<std::filesystem::path> skypilot_price_lists(const Files& files,
                                                        const std::filesystem::path& path);

/// A catalog document: new prices for the machines that are `known`, and the others whose GPU is.
/// Each has the prices of its cheapest region.
Node read_skypilot_prices(const Files& files, const std::filesystem::path& path,
                          const Catalog& known);

}  // namespace rehearse
