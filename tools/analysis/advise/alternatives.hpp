#pragma once

#include <map>

#include "tools/analysis/advise/plan_choice.hpp"
#include "tools/io/what_if/why_not.hpp"

namespace rehearse {

/// Why a plan is shown beside the recommended one.
enum class Merit : std::uint8_t {
  fastest,
  cheapest,
  best_value,
  measured,
  whole_cluster,
  part_of_cluster,
  fewer_nodes,
  priced,
  about_as_fast,
  tight,
  without_reducers,
  on_gpus,
  on_nvidia,
  on_tpus,
  on_amd,
  on_arm,
  ported
};
constexpr auto names_of(Merit /*tag*/) {
  return spelled("fastest", "cheapest", "best_value", "measured", "whole_cluster",
                 "part_of_cluster", "fewer_nodes", "priced", "about_as_fast", "tight",
                 "without_reducers", "on_gpus", "on_nvidia", "on_tpus", "on_amd", "on_arm",
                 "ported");
}

struct Alternative {
  Merit merit;
  Result plan;
};

/// An option that a person may have had in mind, at its best.
struct RuledOut {
  std::string option;
  /// By `--why-not`.
  bool asked = false;
  /// Its best plan, else the one that comes nearest to the limits or to fitting.
  std::optional<Result> plan;
  /// Why there is not even that.
  std::string obstacle;
  /// Those that the plan is held to, which the option itself may change.
  Limits limits{};
};

/// The results of a search's plans, each simulated once.
class Results {
 public:
  explicit Results(const Context& context) : context_(context) {}
  /// Simulates them side by side.
  std::vector<Result> of(const std::vector<const RankedPlan*>& plans);
  std::optional<Result> of(const RankedPlan* plan);

 private:
  const Context& context_;
  std::map<const RankedPlan*, Result> known_;
};

/// The fastest plan and the cheapest, which is null without a price.
struct Extremes {
  const RankedPlan* fastest;
  const RankedPlan* cheapest;

  /// Whether a plan with a price lies between them, and so can be shown beside them.
  [[nodiscard]] bool contains(const RankedPlan& plan) const {
    return plan.rent && plan.time >= fastest->time && plan.cost() >= cheapest->cost();
  }
};
/// The search must have a plan.
Extremes extremes_of(const SearchResult& found);

Goal without_port(const Scenario& scenario, Objective objective);
/// What a search has to find beside its own goal, for the next two.
std::vector<Goal> goals_of_alternatives(const Scenario& scenario, Objective objective);
/// The rows of the screen. The search must have a plan.
std::vector<Alternative> alternatives_in(const SearchResult& found, const Scenario& scenario,
                                         Results& results, const Context& context);
/// Other kinds of device, one GPU, the other choice about reducers, and a narrow miss of the
/// deadline.
std::vector<RuledOut> usual_options(const SearchResult& found, const Scenario& scenario,
                                    Results& results, const Context& context);

/// With the plan that `advise` would recommend under that option.
RuledOut answer(const Question& question, Objective objective, const Context& context);

}  // namespace rehearse
