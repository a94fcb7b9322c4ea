#pragma once

#include <algorithm>
#include <bit>

#include "models/names.hpp"
#include "sim/units.hpp"

namespace rehearse {

/// Every way in which a group moves a buffer. The first six are the collectives of NCCL.
enum class Operation : std::uint8_t {
  all_reduce,
  all_gather,
  reduce_scatter,
  all_to_all,
  broadcast,
  send_recv,
  /// From the first member of a pair to the second.
  send,
  to_host,
  from_host,
  via_reducers,
  push,
  pull
};
constexpr auto names_of(Operation /*tag*/) {
  return spelled("all_reduce", "all_gather", "reduce_scatter", "all_to_all", "broadcast",
                 "send_recv", "send", "to_host", "from_host", "via_reducers", "push", "pull");
}
inline constexpr std::size_t kCollectiveCount = 6;

enum class Algorithm : std::uint8_t { automatic, ring, tree, in_switch, two_level, torus };
constexpr auto names_of(Algorithm /*tag*/) {
  return spelled("auto", "ring", "tree", "in_switch", "two_level", "torus");
}

/// What one pass of an algorithm takes however fast its links are.
struct Latency {
  /// Its longest chain of hops.
  Seconds path{};
  /// A ring keeps only a few slices in flight on a hop between nodes, so that each of its steps
  /// waits for that hop, and less if the slices are tiny. This is all those waits.
  Seconds pacing{};
  /// The slices that the buffer is cut into.
  double slices = 1;
  /// Its way between sites, which no protocol changes.
  Seconds flight{};
};

inline Latency worst_of(const Latency& a, const Latency& b) {
  return {std::max(a.path, b.path), std::max(a.pacing, b.pacing), std::max(a.slices, b.slices),
          std::max(a.flight, b.flight)};
}

/// The levels of a binary tree over `size` members.
constexpr Count doublings_to(Count size) {
  return std::bit_width(static_cast<std::uint64_t>(size - 1));
}

/// An all-reduce is a reduce-scatter and then an all-gather.
constexpr double passes_of(Operation operation) {
  return operation == Operation::all_reduce ? 2 : 1;
}

/// A reduce-scatter loads the links as an all-gather does, in the opposite order.
constexpr Operation pattern_of(Operation operation) {
  return operation == Operation::reduce_scatter ? Operation::all_gather : operation;
}

}  // namespace rehearse
