#pragma once

#include <optional>

#include "models/training/result.hpp"
#include "tools/analysis/advise/search.hpp"

namespace rehearse {

/// The plan that `advise` recommends.
std::optional<Result> chosen_plan(const Scenario& scenario, const SearchOptions& options,
                                  const Context& context);

/// That of a search or, without one, the plan that comes nearest. Nothing where no hardware can run
/// the workload. Throws `InputError` where the pinned keys allow no strategy at all.
std::optional<Result> best_or_nearest(const SearchResult& found, const Scenario& scenario,
                                      const Context& context);

/// For a scenario with a cluster: the job that its `strategy` describes, and without one, the
/// chosen plan. Throws `InputError` as `predict_training` does.
Result plan_on_cluster(const Scenario& scenario, const Context& context, bool fold = true,
                       Parts parts = Parts::useful);

}  // namespace rehearse
