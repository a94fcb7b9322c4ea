#include "tools/analysis/advise/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace rehearse {
namespace {

std::optional<Dollars> cost_at(const std::optional<Rent>& rent, Seconds time) {
  return rent ? std::optional(rent->cost_of(time)) : std::nullopt;
}

Seconds time_in(const RunModel& model, Seconds step_time) {
  if (step_time == Seconds{}) return step_time;
  const std::optional<WholeRun> run = model.at(step_time);
  return run ? run->time() : step_time;
}

Dollars ranked_cost(const RankedPlan& plan) { return plan.rent->cost_of(plan.ranked_time); }

}  // namespace

Ranking::Ranking(std::vector<SearchRoot> roots, RankingRules rules, const ModelFacts& facts)
    : roots_(std::move(roots)),
      rules_(std::move(rules)),
      facts_(facts),
      has_measured_(std::ranges::any_of(roots_, &SearchRoot::is_measured)),
      places_(rules_.goals.size()) {
  // Unlike pools and distant sites are seldom used well by plain data parallelism.
  const bool has_parts = std::ranges::any_of(roots_, [](const SearchRoot& its) {
    return its.cluster->pools.size() > 1 || its.cluster->sites;
  });
  for (const SearchRoot& root : roots_) {
    if (root.offer >= terms_.size()) terms_.resize(root.offer + 1);
    if (terms_[root.offer]) continue;
    const Cluster& cluster = *root.cluster;
    std::optional<Rent> rent = rent_of(cluster);
    if (rent && !root.workload->length) rent->min_term = {};
    OfferTerms terms{
        {rent, rules_.devices_at_hand.value_or(device_count(cluster))},
        !has_parts && 2 * usual_state(facts) < device_memory(cluster.pools.front().machine)};
    terms.goals.reserve(rules_.goals.size());
    for (std::size_t goal = 0; goal < rules_.goals.size(); ++goal) {
      if (const HardwareFilter& among = rules_.goals[goal].among; !among || among(cluster))
        terms.goals.push_back(goal);
    }
    terms_[root.offer] = std::move(terms);
  }
}

Seconds Ranking::time_of(std::size_t root, Seconds step_time) const {
  return time_in(roots_[root].run, step_time);
}

Seconds Ranking::ranked(Seconds time, std::size_t root, const Strategy* strategy) const {
  if (!rules_.has_handicaps) return time;
  constexpr double kOtherSoftware = 1.05;
  constexpr double kPort = 1.05;
  constexpr double kUnmeasured = 1.1;
  return time * (roots_[root].is_usual ? 1 : kOtherSoftware) *
         (roots_[root].needs_port ? kPort : 1) *
         (has_measured_ && !roots_[root].is_measured ? kUnmeasured : 1) *
         handicap_of(strategy != nullptr ? complexity_of(*strategy) : 0, terms_of(root).is_small);
}

Ranking::Slot Ranking::slot_of(std::size_t root, const Strategy* s) const {
  const auto offer = static_cast<Count>(roots_[root].offer);
  if (!rules_.by_degrees) return {offer};
  // A lone replica is called sharded only where that lets it offload.
  const Sharding sharding =
      replica_count(*s) > 1 || expert_replica_count(*s) > 1 ? s->sharding : Sharding::none;
  return {offer,
          s->tensor,
          s->context,
          s->pipeline,
          s->expert,
          static_cast<Count>(sharding),
          static_cast<Count>(s->sync),
          static_cast<Count>(s->embeddings)};
}

bool Ranking::is_wanted(const Promise& promise, const PlanOrder& order,
                        const Strategy* layout) const {
  const OfferTerms& terms = terms_of(order[0]);
  const std::optional<Rent>& rent = terms.scoring.rent();
  const Seconds ranked_time = promise.ranked_time;
  if (!rules_.limits.are_met_by(promise.time, cost_at(rent, promise.time))) return false;
  if (layout != nullptr || !rules_.by_degrees) {
    const auto holder = holders_.find(slot_of(order[0], layout));
    if (holder != holders_.end() &&
        std::tie(holder->second.ranked_time, holder->second.order) < std::tie(ranked_time, order))
      return false;
  }
  Table<Objective, std::optional<Score>> scores;
  scores[rules_.goals.front().objective] = promise.score;
  for (const std::size_t index : terms.goals) {
    const Goal& goal = rules_.goals[index];
    if (places_[index].size() < goal.count) return true;
    std::optional<Score>& score = scores[goal.objective];
    if (!score) score = terms.scoring.of(goal.objective, ranked_time);
    const Place& last = places_[index].back();
    if (std::tie(*score, order) <= std::tie(last.score, last.order)) return true;
  }
  if (!rules_.keeps_frontier || !rent) return false;
  // The last that is no slower is the cheapest of those.
  const auto slower =
      std::ranges::upper_bound(frontier_, ranked_time, {}, &RankedPlan::ranked_time);
  if (slower == frontier_.begin()) return true;
  const RankedPlan& rival = **(slower - 1);
  return std::tuple(rent->cost_of(ranked_time), ranked_time, order) <=
         std::tuple(ranked_cost(rival), rival.ranked_time, rival.order);
}

std::optional<Promise> Ranking::promise_of(Seconds time, const PlanOrder& order,
                                           const Strategy* strategy, bool has_layout) const {
  const Seconds ranked_time = ranked(time, order[0], strategy);
  const Promise promise{time, ranked_time,
                        terms_of(order[0]).scoring.of(rules_.goals.front().objective, ranked_time)};
  return is_wanted(promise, order, has_layout ? strategy : nullptr) ? std::optional(promise)
                                                                    : std::nullopt;
}

void Ranking::enter(Job job, Seconds step_time, const PlanOrder& order, const Acceptance& takes) {
  const Seconds time = time_in(RunModel(job, facts_), step_time);
  const std::optional<Promise> promise = promise_of(time, order, &job.strategy, true);
  if (!promise || !takes(roots_[order[0]], job)) return;
  const Seconds ranked_time = promise->ranked_time;
  const OfferTerms& terms = terms_of(order[0]);
  RankedPlan& plan = holders_[slot_of(order[0], &job.strategy)];
  plan = {std::move(job), step_time, time, ranked_time, terms.scoring.rent(), order};
  for (const std::size_t index : terms.goals) {
    const Goal& goal = rules_.goals[index];
    std::vector<Place>& places = places_[index];
    std::erase_if(places, [&](const Place& its) { return its.plan == &plan; });
    places.push_back({terms.scoring.of(goal.objective, ranked_time), order, &plan});
    std::ranges::sort(places, {}, [](const Place& its) { return std::tie(its.score, its.order); });
    if (places.size() > goal.count) places.pop_back();
  }
  if (rules_.keeps_frontier) frontier_ = frontier();
}

const RankedPlan* Ranking::leader() const {
  return places_.front().empty() ? nullptr : places_.front().front().plan;
}

std::vector<const RankedPlan*> Ranking::best(const Goal& goal) const {
  std::vector<const RankedPlan*> plans;
  for (const auto& [slot, plan] : holders_) {
    if (!goal.among || goal.among(*plan.job.cluster)) plans.push_back(&plan);
  }
  std::ranges::sort(plans, {}, [&](const RankedPlan* its) {
    return std::pair(terms_of(its->order[0]).scoring.of(goal.objective, its->ranked_time),
                     its->order);
  });
  plans.resize(std::min(plans.size(), goal.count));
  return plans;
}

std::vector<const RankedPlan*> Ranking::frontier() const {
  std::vector<const RankedPlan*> priced;
  for (const auto& [slot, plan] : holders_) {
    if (plan.rent) priced.push_back(&plan);
  }
  std::ranges::sort(priced, {}, [](const RankedPlan* its) {
    return std::tuple(its->ranked_time, ranked_cost(*its), its->order);
  });
  std::vector<const RankedPlan*> plans;
  for (const RankedPlan* plan : priced) {
    if (plans.empty() || ranked_cost(*plan) < ranked_cost(*plans.back())) plans.push_back(plan);
  }
  return plans;
}

double Ranking::gap_of(const RankedPlan& plan, const std::vector<Seconds>& open_bounds) const {
  const Objective objective = plan.rent ? rules_.goals.front().objective : Objective::time;
  const double own = measure_of(objective, plan.time, cost_at(plan.rent, plan.time));
  double least = own;
  for (std::size_t root = 0; root < open_bounds.size(); ++root) {
    const OfferTerms& terms = terms_of(root);
    const std::optional<Rent>& rent = terms.scoring.rent();
    if (std::isinf(open_bounds[root].count()) || terms.goals.empty() || terms.goals.front() != 0)
      continue;
    // Any plan with a price would come before one without.
    if (objective != rules_.goals.front().objective && rent)
      return std::numeric_limits<double>::infinity();
    if (objective != Objective::time && !rent) continue;
    const Seconds time = time_of(root, open_bounds[root]);
    least = std::min(least, measure_of(objective, time, cost_at(rent, time)));
  }
  return own / least - 1;
}

}  // namespace rehearse
