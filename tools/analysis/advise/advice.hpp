#pragma once

#include "tools/analysis/advise/alternatives.hpp"
#include "tools/analysis/advise/no_plan.hpp"
#include "tools/analysis/advise/scaling.hpp"
#include "tools/analysis/advise/suggestions.hpp"

namespace rehearse {

/// The file, then each flag with its value, that ask another command the same question.
using QuestionArguments = std::vector<std::pair<std::string, std::string>>;

/// Views of one search, and what a change of the question would give.
struct Advice : NoPlan {
  Scenario scenario;
  /// On a given cluster, value is time.
  Objective objective = Objective::value;
  OwnCode own_code = OwnCode::none;
  /// The limits that held, which may be assumed.
  std::optional<Seconds> deadline;
  std::optional<Count> max_devices;
  /// By the objective, the recommended one first.
  std::vector<Result> plans;
  std::vector<Result> frontier;
  std::optional<Result> cheapest;
  std::optional<Result> best_value;
  /// Set where the recommended plan needs a port, and some other does not.
  std::optional<Result> without_porting;
  std::vector<Alternative> alternatives;
  std::vector<RuledOut> ruled_out;
  /// Hardware that the workload rules out before speed counts.
  std::vector<Rejection> rejected;
  std::optional<Scaling> scaling;
  std::vector<Suggestion> also_try;
  /// For a tight plan: the smallest changes that make it safe.
  std::vector<Remedy> safe_if;
  SearchCounts counts;
  /// As in `SearchResult`; infinite where nothing is known.
  double gap = 0;

  /// Whether the hardware was the advisor's to choose.
  [[nodiscard]] bool chose_hardware() const { return !scenario.cluster; }
  [[nodiscard]] const Result* recommended() const {
    return plans.empty() ? nullptr : &plans.front();
  }
  /// Null where no hardware can run the workload.
  [[nodiscard]] const Result* best_or_nearest() const {
    return plans.empty() && !near_misses.empty() ? &near_misses.front() : recommended();
  }
};

/// Whether the model cannot tell a plan from the best by the objective. Errors on the same
/// accelerator mostly cancel, so that such plans tie within a quarter of their range, others within
/// half.
bool is_tied(const Result& plan, const Result& best, Objective objective);

/// Whether the limit lies below the top of the range of the whole run.
bool deadline_at_risk(const Result& plan, const Limits& limits);
bool budget_at_risk(const Result& plan, const Limits& limits);
/// The cost of the whole run at the top of its range. The plan must have one.
Dollars highest_cost(const Result& plan);

/// Throws `InputError` where the pinned keys allow no strategy at all.
Advice advise(const Scenario& scenario, SearchOptions options, const Context& context,
              const std::vector<Question>& why_not = {});

}  // namespace rehearse
