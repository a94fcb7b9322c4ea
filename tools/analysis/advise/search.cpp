#include "tools/analysis/advise/search.hpp"

#include <vector>

#include "models/training/whole_run.hpp"

namespace rehearse {
namespace {

class ParetoRanking : public Ranking {
 public:
  ParetoRanking(const Scenario& scenario, const std::vector<Offer>& offers,
                const SearchOptions& options, const ModelFacts& facts)
      : scenario_(scenario),
        offers_(offers),
        options_(options),
        facts_(facts),
        steps_(step_count(*scenario.workload).value_or(1)),
        pareto_(options.objective, options.top, options.frontier) {
    for (const Offer& offer : offers) {
      Cluster leanest = *offer.cluster;
      if (offer.sizes_reducers) leanest.servers->nodes = 1;
      least_prices_.push_back(price_of(leanest));
    }
  }

  [[nodiscard]] bool could_matter(const Prospect& prospect) const override {
    const std::optional<DollarsPerSecond>& price = least_prices_[prospect.order[0]];
    const bool knows_slot = !scenario_.cluster || prospect.has_layout;
    return pareto_.could_place(prospect.bound,
                               price ? std::optional(*price * prospect.bound) : std::nullopt) &&
           scenario_.limits.are_met_by(prospect.bound * steps_, price) &&
           (!knows_slot || pareto_.could_hold(slot_of(prospect.order, prospect.strategy),
                                              prospect.bound, prospect.order));
  }

  void enter(Job job, Seconds step_time, const PlanOrder& order) override {
    const auto price = price_of(*job.cluster);
    const auto run =
        options_.counts_overheads ? whole_run_of(job, facts_, step_time) : std::nullopt;
    if (!scenario_.limits.are_met_by(run ? run->time() : step_time * steps_, price)) return;
    const PlanSlot slot = slot_of(order, &job.strategy);
    pareto_.enter({std::move(job), slot, step_time,
                   price ? std::optional(*price * step_time) : std::nullopt, order});
  }

  void settle(Seconds step_time) override { pareto_.settle(step_time); }

  [[nodiscard]] BestSoFar best_so_far() const override {
    const Candidate* best = pareto_.best();
    return best != nullptr ? BestSoFar{&best->job, best->step_time} : BestSoFar{};
  }

  /// By the objective, between the first plan and the least that was left unsearched.
  [[nodiscard]] double gap(const std::vector<Seconds>& open_bounds) const {
    if (open_bounds.empty()) return 0;
    const Candidate& best = *pareto_.plans().front();
    const bool by_cost = options_.objective == Objective::cost && best.step_cost;
    double ratio = 1;
    for (std::size_t root = 0; root < open_bounds.size(); ++root) {
      // Any plan with a price would come before one without.
      if (options_.objective == Objective::cost && !by_cost && least_prices_[root] &&
          std::isfinite(open_bounds[root].count()))
        return std::numeric_limits<double>::infinity();
      if (!by_cost) {
        ratio = std::max(ratio, best.step_time / open_bounds[root]);
      } else if (least_prices_[root]) {
        ratio = std::max(ratio, *best.step_cost / (*least_prices_[root] * open_bounds[root]));
      }
    }
    return ratio - 1;
  }

  ParetoSet take() { return std::move(pareto_); }

 private:
  [[nodiscard]] PlanSlot slot_of(const PlanOrder& order, const Strategy* s) const {
    const Offer& offer = offers_[order[0]];
    const bool with_servers = offer.cluster->servers.has_value();
    if (!scenario_.cluster) return {{static_cast<Count>(offer.workers)}, with_servers};
    // A lone replica is called sharded only where that lets it offload.
    const Sharding sharding =
        replica_count(*s) > 1 || expert_replica_count(*s) > 1 ? s->sharding : Sharding::none;
    return {{s->tensor, s->context, s->pipeline, s->expert, static_cast<Count>(sharding),
             static_cast<Count>(s->sync), static_cast<Count>(s->embeddings)},
            with_servers};
  }

  const Scenario& scenario_;
  const std::vector<Offer>& offers_;
  const SearchOptions& options_;
  const ModelFacts& facts_;
  double steps_;
  std::vector<std::optional<DollarsPerSecond>> least_prices_;
  ParetoSet pareto_;
};

}  // namespace

SearchOutcome search(const Scenario& scenario, const std::vector<Offer>& offers,
                     const SearchOptions& options, const Coefficients& coefficients,
                     const Host& host) {
  const ModelFacts facts = facts_of(*scenario.workload);

  SiblingSimulators siblings(coefficients);
  SearchTree tree{{},   scenario.strategy, options.exhaustive, options.deadline,
                  true, options.shows_best};
  for (const Offer& offer : offers) {
    const Simulator& sibling = siblings.of(scenario.workload, offer.cluster);
    tree.roots.push_back(
        {scenario.workload, offer, {offer.only_reducers}, sibling.compute_bound(*offer.cluster)});
  }
  ParetoRanking ranking(scenario, offers, options, facts);
  const SearchEnd end = branch_and_bound(tree, ranking, siblings, host);
  const double gap = ranking.gap(end.open_bounds);
  return {ranking.take(), end.counts, gap};
}

}  // namespace rehearse
