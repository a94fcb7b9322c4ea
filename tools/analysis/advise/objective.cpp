#include "tools/analysis/advise/objective.hpp"

#include <algorithm>
#include <cmath>

namespace rehearse {

int complexity_of(const Strategy& s) {
  int points = 0;
  const auto add = [&](bool has, int weight) { points += has ? weight : 0; };
  add(s.sharding != Sharding::none, 1);
  add(s.sharding != Sharding::none && s.shard_group < replica_count(s), 1);
  add(s.recompute != Recompute::none, 1);
  add(s.expert > 1, 1);
  add(!s.batch_shares.empty(), 1);
  add(shards_tables(s), s.embeddings == Embeddings::host ? 4 : 1);
  add(s.tensor > 1, 2);
  add(s.context > 1, 2);
  add(s.sync != Sync::all_reduce, 2);
  add(s.pipeline > 1, 3);
  add(s.pipeline > 1 && s.schedule->defers_weight_gradients, 1);
  add(s.pipeline > 1 && (s.virtual_stages > 1 || !s.layers_per_stage.empty()), 1);
  add(s.order != all_of<Axis>(), 1);
  add(offloads(s), 4);
  return points;
}

double handicap_of(int complexity, bool is_small) {
  // Errors mostly cancel between plans that shard or split, but not against plain data parallelism.
  return complexity == 0 ? 1 : (is_small ? 1.085 : 1.02) + 0.015 * complexity;
}

Bytes usual_state(const ModelFacts& facts) {
  return Bytes{2} * facts.parameters + Bytes{14} * facts.trainable_parameters;
}

double measure_of(Objective objective, Seconds time, std::optional<Dollars> cost) {
  if (objective == Objective::time || !cost) return time.count();
  // Each halving of the time may cost a quarter more.
  constexpr double kWorthOfTime = 0.32;
  // Free machines are still told apart by their time.
  const double dollars = std::max(cost->count(), 1e-30 * time.count());
  return objective == Objective::cost ? dollars : dollars * std::pow(time.count(), kWorthOfTime);
}

// Twice the devices have to save a tenth of the time, and twice their price a fiftieth.
Scoring::Scoring(const std::optional<Rent>& rent, Count devices)
    : rent_(rent),
      size_(std::pow(devices, -std::log2(0.9))),
      expense_(rent ? 1 + 0.02 * std::log2(1 + (rent->price * kHour).count() / devices) : 1.15) {}

Score Scoring::of(Objective objective, Seconds time) const {
  if (objective == Objective::time || !rent_)
    return {objective != Objective::time, time.count() * size_ * expense_};
  // Of two plans that cost the same, the faster.
  const double haste = objective == Objective::cost ? std::pow(time.count(), 0.01) : 1;
  return {false, haste * measure_of(objective, time, rent_->cost_of(time))};
}

}  // namespace rehearse
