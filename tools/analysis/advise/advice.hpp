#pragma once

#include "tools/analysis/advise/alternatives.hpp"
#include "tools/analysis/advise/recommendation.hpp"
#include "tools/analysis/advise/remedies.hpp"
#include "tools/analysis/advise/scaling.hpp"

namespace rehearse {

struct Advice : Shortlist {
  PlanToLaunch launch;
  Limits limits;
  /// Whether the hardware was the advisor's to choose.
  bool chose_hardware = false;
  std::optional<Result> cheapest;
  /// The fastest that costs at most 1.25 times the cheapest.
  std::optional<Result> best_value;
  /// Set where the first plan means porting the code, and some other does not.
  std::optional<Result> without_porting;
  /// Set where the whole run of the first plan breaks a limit, and that of some other does not.
  std::optional<Result> within_limits_in_all;
  /// Of the plans found, the one whose whole run costs least: start-up can overturn short runs.
  std::optional<Result> cheapest_in_all;
  std::optional<Scaling> scaling;
  std::vector<Alternative> alternatives;
  /// With no plans: the smallest changes that give one.
  std::vector<Remedy> remedies;
};

/// Whether the model cannot tell a plan from the best by the objective. Errors on the same
/// accelerator mostly cancel, so that such plans tie within a quarter of their range, others within
/// half.
bool is_tied(const Result& plan, const Result& best, Objective objective);

/// Whether the limit lies below the top of the range of the whole run.
bool deadline_at_risk(const Result& plan, const Limits& limits);
bool budget_at_risk(const Result& plan, const Limits& limits);

/// What has to be rewritten to run the workload there. Unless it names its framework, it is taken
/// to be PyTorch for NVIDIA's GPUs.
std::optional<std::string> porting_to(const Cluster& cluster, const Workload& workload);

/// Throws `InputError` where the pinned keys allow no strategy at all.
Advice advise(const Scenario& scenario, const SearchOptions& options, const Context& context,
              const std::vector<Question>& why_not = {});

}  // namespace rehearse
