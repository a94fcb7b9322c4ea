#pragma once

#include "tools/analysis/advise/follow_up_search.hpp"
#include "tools/io/what_if/why_not.hpp"

namespace rehearse {

/// An option that a person may have had in mind, at its best.
struct Alternative {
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

/// With the plan that `advise` would recommend under that option.
Alternative answer(const Question& question, Objective objective, FollowUpSearch& follow_up);

/// Other kinds of device, one GPU, the other choice about reducers, and a narrow miss of the
/// deadline. The list must have a plan.
std::vector<Alternative> usual_alternatives(const Shortlist& list, FollowUpSearch& follow_up);

}  // namespace rehearse
