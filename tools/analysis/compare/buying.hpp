#pragma once

#include "tools/analysis/compare/option.hpp"

namespace rehearse {

struct WeightedWorkload {
  std::string name;
  /// Its share of the time on the first option that runs all of the mix, or on the one that is
  /// owned.
  double weight = 1;
  /// One for each option of the comparison.
  std::vector<Option> options{};
};

/// What the options of a comparison give for their price.
struct Buying {
  struct Design {
    /// Of what has to be bought: its machines and its network, less what is owned.
    std::optional<Dollars> price{};
    NetworkParts network{};
    /// Over that of `reference`. Absent where some workload does not run.
    std::optional<double> speed{};
    /// Of the speed or, for an upgrade, of what it adds.
    std::optional<double> speed_per_dollar{};
    /// The time of training for which renting as much speed costs its price.
    std::optional<Seconds> break_even{};
  };

  std::vector<Design> designs;
  std::vector<std::pair<std::string, double>> mix;
  std::size_t reference = 0;
  /// The others are then priced as upgrades of it.
  std::optional<std::size_t> owned;
  /// It runs the work, and is the `reference`.
  bool is_owned = false;
  std::optional<Dollars> budget;
  /// The most speed per dollar first.
  std::vector<std::size_t> ranking;
  /// The first of those or, with a budget, the fastest within it.
  std::optional<std::size_t> best;
};

bool has_purchase_price(const Variant& variant);

/// `owned` names an option. Without it, one that has no price at all is taken to be owned.
Buying buying_of(const std::vector<WeightedWorkload>& mix, const std::string& owned,
                 std::optional<Dollars> budget);

}  // namespace rehearse
