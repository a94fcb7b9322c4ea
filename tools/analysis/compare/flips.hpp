#pragma once

#include "tools/analysis/compare/option.hpp"

namespace rehearse {

/// Two options closer than this tie.
inline constexpr double kFlipTie = 1.01;

/// Where the verdict between two options changes as one key moves away from its value.
struct Flip {
  std::string key;
  /// What the key counts or measures, such as "reducers".
  std::string noun;
  /// As `--set` takes them: the last value at which the winner wins, and the first past it.
  std::string holds;
  std::string flips;
  bool upward = false;
  /// The other option never wins, but comes within `kFlipTie`.
  bool only_ties = false;
  /// The names of the options that the key is changed in.
  std::vector<std::string> changed;

  struct Point {
    double value;
    /// Of one unit of work, for the winner and the runner-up; infinite where it does not fit.
    std::array<Seconds, 2> times;
  };
  /// With `FlipRules::draws`: both options around the flip, by rising value, and the value of
  /// `flips`.
  std::vector<Point> curve{};
  double at = 0;
  std::string unit{};
};

struct FlipRules {
  bool searches = true;
  WorkUnit unit = WorkUnit::sample;
  /// Empty for every key that can be turned.
  std::string only_key;
  bool draws = false;
};

struct Flips {
  /// The values between which a key was moved.
  struct Range {
    std::string key;
    std::string noun;
    std::string from;
    std::string to;
  };

  std::vector<Flip> found;
  std::vector<Range> tried;
};

/// Tries each doubling of the nodes and of the batch. Other keys are tried far out on both sides,
/// and bisected where the verdict is another there.
Flips flips_between(const Option& winner, const Option& runner_up, const FlipRules& rules,
                    const Context& context);

}  // namespace rehearse
