#pragma once

#include "tools/analysis/advise/launchable_plans.hpp"
#include "tools/analysis/advise/shortlist.hpp"

namespace rehearse {

/// Further searches around one scenario, each for one best plan.
class FollowUpSearch {
 public:
  /// `assumed_max_devices` holds for each search whose scenario sets no limit of its own.
  FollowUpSearch(const Scenario& scenario, std::optional<Count> assumed_max_devices,
                 const SearchOptions& options, const Context& context)
      : scenario_(scenario),
        assumed_max_devices_(assumed_max_devices),
        options_(options),
        context_(context) {}

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const SearchCounts& counts() const { return counts_; }

  /// Where the pinned keys allow no strategy, the list is empty and its `rejected` says why.
  Shortlist search(Scenario variant, const HardwareFilter& filter = {},
                   std::optional<Objective> objective = {});
  /// With the options as they are.
  Shortlist top_plans() { return search_with(scenario_, options_); }

  /// Among the plans whose whole run meets the limits.
  Shortlist with_overheads();
  /// On part of the hardware. One of the `best` plans on all of it saves the search.
  Shortlist among(const HardwareFilter& filter, const std::vector<Result>& best);

 private:
  Shortlist search_with(Scenario variant, const SearchOptions& options);

  const Scenario& scenario_;
  std::optional<Count> assumed_max_devices_;
  const SearchOptions& options_;
  const Context& context_;
  SearchCounts counts_;
};

}  // namespace rehearse
