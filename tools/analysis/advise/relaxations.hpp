#pragma once

#include "tools/analysis/advise/follow_up_search.hpp"
#include "tools/analysis/advise/remedies.hpp"

namespace rehearse {

/// For a scenario with no plan: the smallest change of each kind after which a search finds one.
/// Each is written as `--set` takes it.
std::vector<Remedy> relaxations_for(const Shortlist& list, FollowUpSearch& follow_up);

}  // namespace rehearse
