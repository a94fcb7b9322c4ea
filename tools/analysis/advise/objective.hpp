#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "models/training/job/job.hpp"
#include "models/workload/model_facts.hpp"

namespace rehearse {

enum class Objective : std::uint8_t { value, time, cost };
constexpr auto names_of(Objective /*tag*/) { return spelled("value", "time", "cost"); }

/// How much there is to set up, tune and debug. Plain data parallelism is zero.
int complexity_of(const Strategy& strategy);
/// What a plan's time is multiplied by to rank it, so that the simpler of two close plans wins.
/// `is_small` is for a model whose state takes less than half of one device.
double handicap_of(int complexity, bool is_small);

/// Weights, gradients and optimizer state, with Adam in mixed precision.
Bytes usual_state(const ModelFacts& facts);

/// What the objective minimises; the time, where there is no cost.
double measure_of(Objective objective, Seconds time, std::optional<Dollars> cost);

/// The total order of plans. Less is better.
struct Score {
  /// What has no price cannot be weighed against what has one.
  bool lacks_price = false;
  double value = 0;

  auto operator<=>(const Score&) const = default;
};

/// The scores of the plans on one offer.
class Scoring {
 public:
  Scoring(const std::optional<Rent>& rent, Count devices);

  /// It rises with `time`, so that a bound on the time bounds it.
  [[nodiscard]] Score of(Objective objective, Seconds time) const;
  [[nodiscard]] const std::optional<Rent>& rent() const { return rent_; }

 private:
  std::optional<Rent> rent_;
  double size_;
  double expense_;
};

}  // namespace rehearse
