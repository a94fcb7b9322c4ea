#pragma once

#include "tools/analysis/compare/buying.hpp"
#include "tools/analysis/compare/flips.hpp"
#include "tools/analysis/explain/bottleneck.hpp"

namespace rehearse {

/// Why one plan is slower than another.
struct Gap {
  /// What the faster saves on each category, for the work of one of its own steps.
  Breakdown saved;
  Seconds total;
  /// What is behind the largest part.
  Bottleneck behind;
};

Gap gap_between(const Result& faster, const Result& slower, WorkUnit unit, const Context& context);

struct WhatIf {
  std::vector<Option> options;
  /// The fastest two of those that fit, for each sample.
  std::optional<std::size_t> winner;
  std::optional<std::size_t> runner_up;
  /// Set where the search changes the verdict: the winner with open keys at their defaults.
  std::optional<std::size_t> winner_as_given;
  bool same_work = true;
  WorkUnit unit = WorkUnit::sample;
  bool tie = false;
  std::optional<Gap> gap;
  Flips flips;
  /// What the options' positions are values of.
  std::optional<Variation> curve;
  /// Where fabrics are compared: the step of each packed option if its nodes were scattered.
  std::vector<std::optional<Seconds>> scattered;
  /// With a purchase price, or a mix of workloads.
  std::optional<Buying> buying;
};

struct CompareOptions {
  bool searches = true;
  bool finds_flips = true;
  bool draws_flips = false;
  /// What the variants' positions are values of.
  std::optional<Variation> curve{};
  /// The first workload of a mix is that of the variants, and each other has variants of its own.
  struct Work {
    std::string name;
    double weight = 1;
    std::vector<Variant> variants{};
  };
  std::vector<Work> mix{};
  std::string owned{};
  std::optional<Dollars> budget{};
};

/// Throws `InputError` where none can run.
WhatIf compare(const std::vector<Variant>& variants, const CompareOptions& how,
               const Context& context);

}  // namespace rehearse
