#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/analysis/advise/pareto_set.hpp"
#include "tools/analysis/advise/simplest_plan.hpp"
#include "tools/analysis/predict/context.hpp"
#include "tools/interop/targets.hpp"
#include "tools/io/scenario/scenario.hpp"

namespace rehearse {
using HardwareFilter = std::function<bool(const Cluster&)>;

/// How much is left for the user to write, from the least on.
enum class Readiness : std::uint8_t {
  /// An export sets the strategy up, for a model that the user or the software has.
  exported,
  /// The same, but the model has to be written for it.
  needs_model,
  /// Only a launcher can be exported.
  needs_program
};

struct LaunchRules {
  Fit fit = Fit::safe;
  Readiness readiness = Readiness::exported;
  /// Keeps to the plans that it takes.
  std::optional<Target> target{};
  bool exhaustive = false;
  /// From then on, a question is answered as soon as there is a plan.
  std::optional<Deadline> deadline{};
};

/// The plan to launch on each offer, found when a question first needs it.
class LaunchablePlans {
 public:
  struct Entry {
    Offer offer;
    std::optional<DollarsPerSecond> price;
    /// No plan on it takes less in all.
    Seconds least_time{};
    std::optional<RankedPlan> plan{};
    /// What that ties with.
    std::optional<RankedPlan> fastest{};
  };

  LaunchablePlans(Scenario scenario, std::optional<Count> max_devices, const LaunchRules& rules,
                  const Context& context);

  /// The offer to rent, among those that pass the filter and cost no more than `most`.
  const Entry* best(Objective objective, const HardwareFilter& filter = {},
                    std::optional<Dollars> most = {});
  /// How much better by the objective a plan could be that was left unsearched.
  [[nodiscard]] double gap_of(const Entry& chosen, Objective objective) const;
  [[nodiscard]] const SearchCounts& counts() const { return counts_; }

 private:
  /// A workload as one export would run it.
  struct Software {
    std::shared_ptr<const Workload> workload;
    /// Absent for a program of the user's own.
    std::optional<Target> target;
    /// Nobody asked for it, so that it is offered only where people usually turn to it.
    bool is_unasked = false;
  };

  void list_software();
  void add_library_software();
  void add_offer(Offer offer);
  [[nodiscard]] bool takes(const Software& software, const Job& job) const;
  const std::vector<const Software*>& software_on(const Offer& offer);
  SearchCounts search_on(Entry& entry, Seconds cutoff, bool needs_plan);
  std::vector<const Entry*> contenders(Objective objective, std::vector<Entry*> waiting,
                                       std::optional<Dollars> most);

  Scenario scenario_;
  LaunchRules rules_;
  const Context& context_;
  ModelFacts facts_;
  SiblingSimulators siblings_;
  std::vector<Software> software_;
  /// By the name of the accelerator.
  std::map<std::string, std::vector<const Software*>> software_on_;
  std::vector<Entry> entries_;
  SearchCounts counts_;
};

/// The plan's cost in all, or for a step where the workload has no length.
inline Dollars cost_of(const LaunchablePlans::Entry& entry) {
  return *entry.price * entry.plan->time;
}

}  // namespace rehearse
