#include "tools/analysis/advise/follow_up_search.hpp"

namespace rehearse {

Shortlist FollowUpSearch::search(Scenario variant, const HardwareFilter& filter,
                                 std::optional<Objective> objective) {
  SearchOptions options = options_.for_one(filter);
  options.objective = objective.value_or(options.objective);
  return search_with(std::move(variant), options);
}

Shortlist FollowUpSearch::with_overheads() {
  SearchOptions options = options_.for_one();
  options.counts_overheads = true;
  return search_with(scenario_, options);
}

Shortlist FollowUpSearch::search_with(Scenario variant, const SearchOptions& options) {
  if (!variant.cluster && !variant.limits.max_devices)
    variant.limits.max_devices = assumed_max_devices_;
  Shortlist found;
  try {
    found = shortlist(variant, options, context_);
  } catch (const InputError& error) {
    found.rejected.push_back({"", error.diagnostics().front().message});
  } catch (const sim::LimitExceeded& limit) {
    found.rejected.push_back({"", limit.what()});
  }
  counts_ += found.counts;
  return found;
}

Shortlist FollowUpSearch::among(const HardwareFilter& filter, const std::vector<Result>& best) {
  for (const Result& plan : best) {
    if (!filter(*plan.job.cluster)) continue;
    Shortlist known;
    known.plans = {plan};
    return known;
  }
  return search(scenario_, filter);
}

}  // namespace rehearse
