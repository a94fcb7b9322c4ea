#pragma once

#include "models/training/job/strategy.hpp"
#include "tools/io/scenario/value_types.hpp"

namespace rehearse {

/// The keys themselves are the rows of `for_each_key`.
StrategyRequest read_strategy(const Node& node, const Catalog& catalog);
Json write_strategy(const Strategy& strategy);
Format strategy_format();

/// `none`, one name or a list.
Json write_offload(const Offloads& offload);

}  // namespace rehearse
