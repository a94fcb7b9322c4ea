#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "models/training/job/job.hpp"
#include "tools/analysis/advise/branch_and_bound.hpp"

namespace rehearse {

enum class Objective : std::uint8_t { time, cost };
constexpr auto names_of(Objective /*tag*/) { return spelled("time", "cost"); }

/// Plans with the same slot compete for one place: the fastest holds it.
struct PlanSlot {
  /// Slots with the same `line` share one entry in the list of plans.
  std::array<Count, 7> line;
  bool with_servers;

  auto operator<=>(const PlanSlot&) const = default;
};

/// A simulated plan.
struct Candidate {
  Job job;
  PlanSlot slot;
  Seconds step_time;
  std::optional<Dollars> step_cost;
  PlanOrder order;
};

/// The best plans so far, and the lists that are reported from them.
class ParetoSet {
 public:
  ParetoSet(Objective objective, std::size_t top, bool keeps_frontier)
      : objective_(objective), top_(top), keeps_frontier_(keeps_frontier) {}

  void enter(Candidate candidate);
  /// Declares that no plan still to come is faster than this. Plans that are, become final, and
  /// only final plans rule out others.
  void settle(Seconds time);

  /// Whether a plan that takes at least this time and cost could still enter any list.
  [[nodiscard]] bool could_place(Seconds time, std::optional<Dollars> cost) const;
  [[nodiscard]] bool could_hold(const PlanSlot& slot, Seconds time, const PlanOrder& order) const;

  /// Null without any plan.
  [[nodiscard]] const Candidate* best() const { return best_ ? &*best_ : nullptr; }
  [[nodiscard]] std::vector<const Candidate*> plans() const;
  /// The plans with a price that no other beats on both time and cost, from the fastest on.
  [[nodiscard]] std::vector<const Candidate*> frontier() const;

 private:
  [[nodiscard]] std::vector<const Candidate*> ranked(Objective objective, Seconds settled) const;
  [[nodiscard]] std::vector<const Candidate*> top_plans(Seconds settled) const;

  Objective objective_;
  std::size_t top_;
  bool keeps_frontier_;
  std::map<PlanSlot, Candidate> holders_;
  std::optional<Candidate> best_;
  /// The time of the fastest plan that is not final yet.
  std::optional<Seconds> next_to_settle_;
  /// Of the final plans: the least cost, and the last place of a full list.
  std::optional<Dollars> least_cost_;
  std::optional<Candidate> last_place_;
};

}  // namespace rehearse
