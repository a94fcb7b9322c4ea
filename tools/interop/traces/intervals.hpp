#pragma once

#include <algorithm>
#include <vector>

#include "models/names.hpp"
#include "sim/units.hpp"

namespace rehearse {

struct Interval {
  Seconds start;
  Seconds end;

  [[nodiscard]] Seconds length() const { return end - start; }
  [[nodiscard]] bool contains(Seconds time) const { return start <= time && time <= end; }
};

/// In a vector, since a set of a million intervals would take several times the memory.
using Intervals = std::vector<Interval>;

/// In order and apart, as the functions below take them.
inline Intervals union_of(Intervals all) {
  std::ranges::sort(all, {}, &Interval::start);
  std::size_t kept = 0;
  for (const Interval& its : all) {
    if (kept > 0 && its.start <= all[kept - 1].end) {
      all[kept - 1].end = std::max(all[kept - 1].end, its.end);
    } else {
      all[kept++] = its;
    }
  }
  all.resize(kept);
  return all;
}

/// The parts of `window` that `covered` leaves free.
inline Intervals gaps_in(const Intervals& covered, Interval window) {
  Intervals gaps;
  for (auto its = std::ranges::upper_bound(covered, window.start, {}, &Interval::end);
       its != covered.end() && its->start < window.end; ++its) {
    if (its->start > window.start) gaps.push_back({window.start, its->start});
    window.start = its->end;
  }
  if (window.start < window.end) gaps.push_back(window);
  return gaps;
}

inline Intervals without(const Intervals& all, const Intervals& removed) {
  Intervals left;
  for (const Interval& its : all)
    std::ranges::copy(gaps_in(removed, its), std::back_inserter(left));
  return left;
}

inline Seconds length_of(const Intervals& all) {
  Seconds sum;
  for (const Interval& its : all) sum += its.length();
  return sum;
}

}  // namespace rehearse
